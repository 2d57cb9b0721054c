"""Weighted partial MaxSAT, compared with RC2."""

import itertools
import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness import BenchmarkContext, Case, Table, build_python_peer

Generator = Callable[[random.Random, int], Iterator[str]]


def run_rc2(path: str) -> int:
    """Returns the optimum from RC2 with stratification, at-most-one detection, core exhaustion and minimization."""
    from pysat.examples.rc2 import RC2, RC2Stratified
    from pysat.formula import WCNF

    formula = WCNF(from_file=path)
    solver_class = RC2Stratified if len(set(formula.wght)) > 1 else RC2
    with solver_class(formula, adapt=True, exhaust=True, minz=True) as solver:
        solver.compute()
        return int(solver.cost)


def generate_maximum_cut(rng: random.Random, vertex_count: int) -> Iterator[str]:
    """Yields the Max-2-SAT clauses for maximum cut on a weighted graph of density 1/2."""
    for first, second in itertools.combinations(range(1, vertex_count + 1), 2):
        if rng.random() < 0.5:
            weight = rng.randint(1, 10)
            yield f"{weight} {first} {second} 0"
            yield f"{weight} {-first} {-second} 0"


def generate_auction(rng: random.Random, bid_count: int) -> Iterator[str]:
    """Yields the clauses of a combinatorial auction. Bids that share an item are mutually exclusive."""
    bundles = [set(rng.sample(range(bid_count // 2), rng.randint(2, 4))) for _ in range(bid_count)]
    for first, second in itertools.combinations(range(bid_count), 2):
        if bundles[first] & bundles[second]:
            yield f"h {-first - 1} {-second - 1} 0"
    for variable, bundle in enumerate(bundles, 1):
        yield f"{rng.randint(50, 150) * len(bundle)} {variable} 0"


def generate_set_cover(rng: random.Random, set_count: int) -> Iterator[str]:
    """Yields the clauses of a weighted set cover in which each element is in 20 sets."""
    for _ in range(set_count // 5):
        yield f"h {' '.join(map(str, rng.sample(range(1, set_count + 1), 20)))} 0"
    for variable in range(1, set_count + 1):
        yield f"{rng.randint(1, 100)} {-variable} 0"


def generate_triangles(rng: random.Random, triangle_count: int) -> Iterator[str]:
    """Yields disjoint hard clauses of three variables, and a soft clause for each variable."""
    for first in range(1, 3 * triangle_count, 3):
        yield f"h {first} {first + 1} {first + 2} 0"
        yield from (f"{rng.randint(1, 9)} {-variable} 0" for variable in range(first, first + 3))


FAMILIES: dict[str, tuple[Generator, list[int]]] = {
    "maximum-cut": (generate_maximum_cut, [16, 28, 36]),
    "auction": (generate_auction, [40, 100, 200]),
    "set-cover": (generate_set_cover, [100, 500, 1000]),
    "triangles": (generate_triangles, [100, 3000, 30000]),
}


def write_instance(generate: Generator, size: int, path: Path) -> None:
    """Writes the instance of this `size`, which is also its seed."""
    path.write_text("".join(f"{line}\n" for line in generate(random.Random(size), size)))


def list_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields a case for each family and size, or only for the smallest size if `context.quick` is set."""
    for family, (generate, sizes) in FAMILIES.items():
        for size in sizes[: 1 if context.quick else None]:
            path = context.generate_input(f"{family}-{size}.wcnf", partial(write_instance, generate, size))
            peers = {"RC2": build_python_peer(run_rc2, path, modules=["pysat"])}
            yield Case(path.stem, context.build_search_command("solve", "wcnf", path), peers)


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields the table of times to prove the optimum."""
    yield Table("Weighted partial MaxSAT", list_cases(context), timeout=10)
