"""MiniZinc models, compilation included, compared with Chuffed with free search.

`REDUCTIO_MINIZINC_SET` names a directory with one subdirectory for each instance: a model and its data files.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from harness import BenchmarkContext, Case, Command, Table

GOLOMB_RULER = """include "globals.mzn";
int: n = {size};
array [1..n] of var 0..n * n: mark;
constraint mark[1] = 0 /\\ strictly_increasing(mark);
constraint all_different([mark[j] - mark[i] | i, j in 1..n where i < j]);
solve minimize mark[n];
"""


def parse_answer(output: str) -> object:
    """Parses the output of `minizinc` as the proved optimum, `sat` or `unsat`."""
    if "=====UNSATISFIABLE=====" in output:
        return "unsat"
    if objectives := re.findall(r"^_objective = (-?\d+);", output, re.MULTILINE):
        return objectives[-1] if "==========" in output else None
    return "sat" if "----------" in output else None


def build_case(context: BenchmarkContext, name: str, model: Path, data_paths: list[Path]) -> Case:
    """Returns the case for `model`. Both programs compile it with the `minizinc` on `PATH`."""
    options = [argument for path in data_paths for argument in ("--data", path)]
    peer = ["minizinc", "--solver", "chuffed", "-f", "--output-mode", "dzn", "--output-objective", model, *data_paths]
    return Case(
        name,
        context.build_search_command("solve", "minizinc", model, *options),
        {"Chuffed": Command(peer, parse_answer)},
    )


def build_ruler_case(context: BenchmarkContext, size: int) -> Case:
    """Returns the case for the shortest Golomb ruler with `size` marks."""
    model = context.generate_input(f"golomb-{size}.mzn", lambda path: path.write_text(GOLOMB_RULER.format(size=size)))
    return build_case(context, model.stem, model, [])


def build_directory_case(context: BenchmarkContext, directory: Path) -> Case:
    """Returns the case for the model in `directory` with all its data files."""
    data_paths = sorted(path for path in directory.iterdir() if path.suffix in {".dzn", ".json"})
    return build_case(context, directory.name, next(directory.glob("*.mzn")), data_paths)


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields the Golomb ruler table, then a table for `REDUCTIO_MINIZINC_SET` if it is set."""
    yield Table(
        "Golomb rulers", (build_ruler_case(context, size) for size in ([6] if context.quick else [7, 8, 9])), timeout=20
    )
    if root := os.environ.get("REDUCTIO_MINIZINC_SET"):
        directories = sorted(Path(root).iterdir())[: 2 if context.quick else None]
        yield Table("MiniZinc instances", (build_directory_case(context, path) for path in directories), timeout=20)
