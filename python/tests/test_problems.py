"""The built-in problems and the verbs."""

import re
import subprocess
import sys
from pathlib import Path

import networkx
import pandas
import pytest
import reductio

TRIANGLE = [("A", "B"), ("B", "C"), ("C", "A")]
PUZZLE = "708000300000201000500000000040000026300080000000100090090600004000070500000000000"
COMMAND = Path(sys.executable).with_name("reductio")


@pytest.mark.parametrize(
    ("build_problem", "expected"),
    [
        (lambda: reductio.Color(TRIANGLE), 3),
        (lambda: reductio.Color({"A": ["B"], "B": ["A"], "C": []}), 2),
        (lambda: reductio.Color(networkx.petersen_graph()), 3),
        (lambda: reductio.Color(networkx.grid_2d_graph(3, 3)), 2),
        (lambda: reductio.Gold("usa"), 2),
        (lambda: reductio.LongestPath([(1, 2, 1.5), (2, 3, 4), (1, 3, 1)], from_=1, to=3), 5.5),
        (lambda: reductio.Tsp([(0, 0), (3, 4), (3, 0)]), 12),
        (lambda: reductio.Tsp.from_matrix([[0, 1, 9], [9, 0, 1], [1, 9, 0]]), 3),
        (lambda: reductio.Schedule([1.41, 1.73, 2.00, 2.23]), 3.73),
        (lambda: reductio.Schedule({"total": 4, "a": 2, "#b": 2}, machines=2), 4),
        (lambda: reductio.Wcnf([(None, [1, 2]), (3, [-1]), (5, [-2])]), 3),
    ],
)
def test_python_values_give_the_expected_optimum(build_problem, expected):
    result = reductio.solve(build_problem())
    assert (result.status, result.objective) == ("optimal", expected)


@pytest.mark.parametrize(
    ("build_problem", "expected"),
    [
        (lambda: reductio.Queens(8, place=[(0, 0)]), 4),
        (lambda: reductio.Sudoku(PUZZLE), 1),
        (lambda: reductio.Sudoku([[None] * 4] * 4), 288),
        (lambda: reductio.Cnf([[1, -2], [2, 3]]), 4),
        (lambda: reductio.Knight((5, 5)), 1728),
        (lambda: reductio.Hamilton(networkx.DiGraph([(1, 2), (2, 3)])), 1),
        (lambda: reductio.Hamilton(networkx.path_graph(3)), 2),
        (lambda: reductio.Color(networkx.empty_graph(3), colors=2), 8),
        (lambda: reductio.Digits(5000, base=10), 10**5000),
    ],
    ids=lambda _: "",
)
def test_python_values_give_the_expected_count(build_problem, expected):
    assert reductio.count(build_problem()).count == expected


def test_every_problem_of_the_command_has_a_class():
    help_text = subprocess.run([COMMAND, "solve", "--help"], capture_output=True, text=True, check=True).stdout
    names = re.findall(r"^  (\S+)", help_text.split("Problems:")[1].split("\n\n")[0], re.MULTILINE)
    classes = [item for item in vars(reductio).values() if isinstance(item, type) and hasattr(item, "name")]
    assert sorted(names) == sorted(item.name for item in classes if issubclass(item, reductio.Problem))


def test_command_starts_its_own_child_processes():
    result = subprocess.run([COMMAND, "compare", "queens", "4", "--json"], capture_output=True, text=True, check=True)
    assert '"status":"sat"' in result.stdout


def test_errors_are_typed(tmp_path):
    (tmp_path / "bad.cnf").write_text("p cnf 1 1\n2 0\n")
    with pytest.raises(reductio.InputError, match=r"bad\.cnf:2"):
        reductio.Cnf(tmp_path / "bad.cnf")
    with pytest.raises(FileNotFoundError):
        reductio.Cnf(tmp_path / "missing.cnf")
    with pytest.raises(reductio.UsageError, match="engine="):
        reductio.count(reductio.Queens(4), engine="walksat")
    with pytest.raises(reductio.UsageError, match="timout"):
        reductio.solve(reductio.Queens(4), timout=1)
    with pytest.raises(reductio.LimitError):
        reductio.solve(reductio.Queens(300), engine="varisat", max_memory=1 << 20)


def test_iteration_is_lazy_and_reports_a_timeout():
    assert next(reductio.solutions(reductio.Rooks(30))).solution == list(range(30))
    with pytest.raises(TimeoutError):
        list(reductio.solutions(reductio.Cnf("pigeons:30"), engine="varisat", timeout=0.05))


def test_export_writes_the_format_of_the_extension(tmp_path):
    assert "p cnf 16 84" in reductio.export(reductio.Queens(4))
    reductio.export(reductio.Gold("usa"), tmp_path / "usa.wcnf")
    assert reductio.solve(reductio.Wcnf(tmp_path / "usa.wcnf")).objective == 2
    with pytest.raises(reductio.UsageError):
        reductio.export(reductio.Queens(4), tmp_path / "queens.png")


def test_results_display_in_a_notebook_and_load_into_pandas():
    assert "<svg" in reductio.solve(reductio.Color([("<b>", "&")]))._repr_svg_()
    assert "<script" not in reductio.trace(reductio.Queens(4), engine="cdcl")._repr_html_()
    comparison = reductio.compare(reductio.Queens, "4..6", engines=["backtrack", "dpll"], count=True)
    assert list(pandas.DataFrame(comparison.records)["count"]) == ["2", "2", "10", "10", "4", "4"]
    variants = {"off": {"engine": "cdcl", "learning": False}, "on": {"engine": "cdcl"}}
    assert len(reductio.compare(reductio.Queens(5), engines=variants).records) == 2


def test_manual_examples_run(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    program = "\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    assert "assert" in program
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
