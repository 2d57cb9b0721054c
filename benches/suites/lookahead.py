"""Refuting random formulas with `lookahead`, compared with march_cu."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import BenchmarkContext, Case, Command, Table


def export_random_formula(context: BenchmarkContext, width: int, variable_count: int, ratio: float, seed: int) -> Path:
    """Exports a uniform random k-SAT formula with k = `width`, and returns its path."""
    family = f"ksat:{variable_count},k={width},ratio={ratio},seed={seed}"
    return context.export_formula(f"{width}-sat-{variable_count}-{ratio}-{seed}.cnf", "cnf", family, "--no-comments")


def generate_cases(context: BenchmarkContext, parameter_sets: Sequence[tuple[int, int, float, int]]) -> Iterator[Case]:
    """Yields a case for each of `parameter_sets`. Ratios are above the threshold, so the full tree is searched."""
    for width, variable_count, ratio, seed in parameter_sets[:1] if context.quick else parameter_sets:
        formula = export_random_formula(context, width, variable_count, ratio, seed)
        reductio_command = context.build_search_command("solve", "cnf", formula, "--engine", "lookahead")
        peers = {"march_cu": Command(["march_cu", formula, "-p"])}
        yield Case(f"{width}-SAT, {variable_count} variables, ratio {ratio}, seed {seed}", reductio_command, peers)


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields a table for 3-SAT and one for 4- and 5-SAT."""
    ternary_parameters = [(3, variable_count, 4.4, seed) for variable_count in (250, 300) for seed in (101, 102)]
    ternary_parameters += [(3, 350, 4.5, 101), (3, 400, 4.8, 101)]
    yield Table("Refuting random 3-SAT", generate_cases(context, ternary_parameters), timeout=60)
    yield Table(
        "Refuting random 4- and 5-SAT", generate_cases(context, [(4, 110, 10.5, 101), (5, 70, 23, 101)]), timeout=60
    )
