"""Counting the models of a CNF file, compared with Ganak.

If `REDUCTIO_COUNTING_SETS` names a directory, each of its subdirectories `count*` is also a table of CNF files.
"""

import os
import sys
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from harness import BenchmarkContext, Case, Table, build_python_peer, parse_json_answer
from suites.sat import prepare_satlib_formula

SATLIB_FORMULAS = "ais6 bw_large.a flat75-4 hanoi4 hole8 ii8a1 jnh1 par16-1-c ssa0432-003 uf150-02 uf225-01 uuf175-01"


def run_ganak(path: str) -> str:
    """Returns the model count, projected on any `c p show` lines and weighted by any `c p weight` lines."""
    import pyganak

    lines = Path(path).read_text().splitlines()
    weights = [line.split()[3:5] for line in lines if line.startswith("c p weight")]
    counter = pyganak.WeightedCounter() if weights else pyganak.Counter()
    counter.new_vars(next(int(line.split()[2]) for line in lines if line.startswith("p")))
    clause: list[int] = []
    for number in (int(token) for line in lines if not line.startswith(("c", "p")) for token in line.split()):
        if number:
            clause.append(number)
        else:
            counter.add_clause(clause)
            clause = []
    if projection_variables := [
        int(token) for line in lines if line.startswith("c p show") for token in line.split()[3:-1]
    ]:
        counter.set_sampling_set(projection_variables)
    for literal, weight in weights:
        counter.set_lit_weight(int(literal), float(weight))
    return f"{counter.count():.6e}" if weights else str(counter.count())


def read_weighted_count(output: str) -> object:
    """Parses reductio's exact weighted count and rounds it to the precision of `run_ganak`."""
    sys.set_int_max_str_digits(0)
    answer = parse_json_answer(output)
    return None if answer is None else f"{float(Fraction(str(answer))):.6e}"


def build_case(context: BenchmarkContext, formula: Path) -> Case:
    """Returns the case for `formula`. reductio receives only the CNF file, not the source problem."""
    peers = {"Ganak": build_python_peer(run_ganak, formula, modules=["pyganak"])}
    parse_answer = read_weighted_count if "c p weight" in formula.read_text() else parse_json_answer
    return Case(formula.stem, context.build_search_command("count", "cnf", formula, parse_answer=parse_answer), peers)


def generate_export_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields cases for exported formulas with and without auxiliary variables."""
    exports: dict[str, list[object]] = {
        "queens-8": ["queens", 8],
        "queens-9-sequential": ["queens", 9, "--amo", "sequential"],
        "usa-4-colors": ["color", "usa", "--colors", 4],
        "grid-6x9-3-colors": ["color", "grid:6x9", "--colors", 3],
        "mcgregor-5-4-colors": ["color", "mcgregor:5", "--colors", 4],
        "mcgregor-4-gold": ["gold", "mcgregor:4", "--at-most", 3],
        "grid-4x4-hamilton": ["hamilton", "grid:4x4"],
    }
    for name, arguments in list(exports.items())[: 1 if context.quick else None]:
        yield build_case(context, context.export_formula(f"count-{name}.cnf", *arguments))


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields tables for exported formulas, SATLIB formulas and any `REDUCTIO_COUNTING_SETS`."""
    yield Table("Counting the models of our exports", generate_export_cases(context), timeout=10)
    names = SATLIB_FORMULAS.split()[: 2 if context.quick else None]
    yield Table(
        "Counting the models of SATLIB formulas",
        (build_case(context, prepare_satlib_formula(context, name)) for name in names),
        timeout=10,
    )
    if root := os.environ.get("REDUCTIO_COUNTING_SETS"):
        for directory in sorted(Path(root).glob("count*")):
            paths = sorted(directory.glob("*.cnf"))[: 2 if context.quick else None]
            yield Table(f"Counting the set {directory.name}", (build_case(context, path) for path in paths), timeout=10)
