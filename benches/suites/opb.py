"""Linear pseudo-Boolean optimization, compared with Exact.

`REDUCTIO_OPB_SET` names a directory of further OPB files, which must be linear and minimize.
"""

import os
import random
from collections.abc import Iterator
from pathlib import Path

from harness import BenchmarkContext, Case, Table, build_python_peer


def solve_with_exact(path: str) -> object:
    """Returns the optimum of the normalized OPB file at `path`, or `unsat`."""
    import exact

    solver, variable_names = exact.Exact([("verbosity", "0")]), set()
    for line in Path(path).read_text().splitlines():
        tokens = line.replace(";", " ").split()
        if not tokens or tokens[0].startswith("*"):
            continue
        is_objective = tokens[0] == "min:"
        term_tokens = tokens[1:] if is_objective else tokens[:-2]
        terms = list(zip(map(int, term_tokens[::2]), term_tokens[1::2], strict=True))
        for _, name in terms:
            if name not in variable_names:
                variable_names.add(name)
                solver.addVariable(name)
        if is_objective:
            solver.setObjective(terms)
        else:
            solver.addConstraint(terms, tokens[-2] != "<=", int(tokens[-1]), tokens[-2] != ">=", int(tokens[-1]))
    solver.runFull()
    return solver.getBestSoFar() if solver.hasSolution() else "unsat"


def write_set_cover(path: Path, set_count: int) -> None:
    """Writes a weighted set cover in which each of `set_count` elements is in four random sets."""
    rng, numbers = random.Random(set_count), range(1, set_count + 1)
    lines = ["min: " + " ".join(f"+{rng.randint(1, 100)} x{number}" for number in numbers) + " ;"]
    lines += [" ".join(f"+1 x{number}" for number in rng.sample(numbers, 4)) + " >= 1 ;" for _ in numbers]
    path.write_text("\n".join(lines) + "\n")


def build_case(context: BenchmarkContext, path: Path) -> Case:
    """Returns the case for the OPB file at `path`. Exact's time includes parsing it in Python."""
    peer = build_python_peer(solve_with_exact, path, modules=["exact"])
    return Case(path.stem, context.build_search_command("solve", "opb", path), {"Exact": peer})


def build_cover_case(context: BenchmarkContext, set_count: int) -> Case:
    """Returns the case for a generated set cover with `set_count` sets."""
    return build_case(
        context, context.generate_input(f"cover-{set_count}.opb", lambda path: write_set_cover(path, set_count))
    )


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields the set cover table, then a table for `REDUCTIO_OPB_SET` if it is set."""
    sizes = [50] if context.quick else [100, 200, 300]
    yield Table("Weighted set cover", (build_cover_case(context, size) for size in sizes), timeout=20)
    if root := os.environ.get("REDUCTIO_OPB_SET"):
        paths = sorted(Path(root).glob("*.opb"))[: 2 if context.quick else None]
        yield Table("OPB instances", (build_case(context, path) for path in paths), timeout=20)
