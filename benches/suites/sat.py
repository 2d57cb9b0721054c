"""`reductio sat` on mixed formulas, compared with Kissat and CaDiCaL."""

from collections.abc import Iterator
from pathlib import Path

from harness import BenchmarkContext, Case, Command, Table, parse_sat_answer
from suites.lookahead import export_random_formula

STRUCTURED_FORMULAS = (
    "aim-200-2_0-no-1 bf0432-007 bmc-ibm-2 bw_large.b dubois50 hanoi5 hole9 hole10 ii32c1 logistics.b par16-1"
)
RANDOM_FORMULAS = "uf100-01 uf250-02 uuf200-01 uuf250-01 f600"


def prepare_satlib_formula(context: BenchmarkContext, name: str) -> Path:
    """Returns the path of a copy of the SATLIB file `name` without the `%` trailer, which the peers reject."""
    text = (context.corpus / "cnf" / "satlib" / f"{name}.cnf").read_text()
    return context.generate_input(f"satlib-{name}.cnf", lambda path: path.write_text(text.partition("\n%")[0] + "\n"))


def build_case(context: BenchmarkContext, formula: Path, *peers: str) -> Case:
    """Returns the case for `formula`. Every program prints the model."""
    reductio_command = context.build_search_command("sat", formula, parse_answer=parse_sat_answer, json_output=False)
    return Case(formula.stem, reductio_command, {peer: Command([peer.lower(), "-q", formula]) for peer in peers})


def generate_structured_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Returns cases for structured SATLIB formulas, then for exported formulas."""
    formulas = [prepare_satlib_formula(context, name) for name in STRUCTURED_FORMULAS.split()]
    exports: dict[str, list[object]] = {"queens-120": ["queens", 120]}
    for graph, color_count in [("myciel5", 5), ("le450_5c", 5), ("queen8_8", 9)]:
        exports[f"{graph}-{color_count}"] = ["color", context.corpus / "col" / f"{graph}.col", "--colors", color_count]
    formulas += [
        context.export_formula(f"{name}.cnf", *arguments, "--no-comments") for name, arguments in exports.items()
    ]
    return (build_case(context, formula, "Kissat", "CaDiCaL") for formula in formulas[: 4 if context.quick else None])


def generate_random_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Returns cases for random SATLIB formulas, then for harder generated formulas."""
    formulas = [prepare_satlib_formula(context, name) for name in RANDOM_FORMULAS.split()]
    parameter_sets = [(3, 300, 4.26), (3, 5000, 4.1), (5, 60, 22.0), (7, 120, 75.0)]
    formulas += [export_random_formula(context, *parameters, seed=103) for parameters in parameter_sets]
    return (build_case(context, formula, "Kissat") for formula in formulas[: 2 if context.quick else None])


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields a table for each of the two formula classes that `auto` distinguishes."""
    yield Table("Structured formulas", generate_structured_cases(context), timeout=5)
    yield Table("Random formulas", generate_random_cases(context), timeout=5)
