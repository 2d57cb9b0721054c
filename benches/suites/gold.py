"""Minimizing the number of gold regions, compared with PySAT's RC2 on a pre-generated basic encoding."""

from collections.abc import Iterator
from itertools import product

from harness import BenchmarkContext, Case, Table, build_python_peer

DROP_FRACTIONS = (0.0, 0.04, 0.08)
"""The fractions of edges that are removed."""
SEEDS = (101, 102)
"""Held-out seeds: no search parameter was tuned on them."""
MCGREGOR_OPTIMA = {10: 7, 11: 8, 12: 9}


def run_rc2(formula: str) -> object:
    """Returns the optimum of `formula`, using the RC2 options that are fastest on these formulas."""
    from pysat.examples.rc2 import RC2
    from pysat.formula import WCNF

    with RC2(WCNF(from_file=formula), adapt=True, exhaust=True, minz=True) as solver:
        solver.compute()
        return solver.cost


def build_case(context: BenchmarkContext, name: str, expected: int | None = None) -> Case:
    """Returns the case for the built-in map `name`."""
    formula = context.export_formula(f"gold-{name}.wcnf", "gold", name, "--format", "wcnf", "--no-comments")
    peer = build_python_peer(run_rc2, formula, modules=["pysat.examples.rc2"])
    return Case(name, context.build_search_command("solve", "gold", name), {"RC2": peer}, expected)


def generate_voronoi_cases(context: BenchmarkContext, sizes: tuple[int, ...], seeds: tuple[int, ...]) -> Iterator[Case]:
    """Yields a case for each combination of `sizes`, `DROP_FRACTIONS` and `seeds`."""
    for size, drop_fraction, seed in product(sizes, DROP_FRACTIONS, seeds):
        yield build_case(context, f"map:{size},drop={drop_fraction},seed={seed}")


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields tables for small maps, large maps and McGregor graphs."""
    if context.quick:
        yield Table("Least gold", generate_voronoi_cases(context, (200,), SEEDS[:1]), timeout=20)
        return
    yield Table(
        "Least gold, 100 to 500 regions", generate_voronoi_cases(context, (100, 200, 300, 500), SEEDS), timeout=20
    )
    yield Table("Least gold, 700 and 1000 regions", generate_voronoi_cases(context, (700, 1000), SEEDS[:1]), timeout=60)
    mcgregor_cases = (build_case(context, f"mcgregor:{order}", optimum) for order, optimum in MCGREGOR_OPTIMA.items())
    yield Table("Least gold, McGregor's maps", mcgregor_cases, timeout=20)
