"""The time to a model with `walksat`, compared with probSAT."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import BenchmarkContext, Case, Command, Table
from suites.lookahead import export_random_formula

FORMULA_PARAMETERS = [
    (3, 500, 4.1),
    (3, 20_000, 4.15),
    (3, 200_000, 4.0),
    (5, 300, 19.5),
    (5, 5000, 19),
    (7, 150, 75),
    (7, 2000, 63),
]


def build_case(context: BenchmarkContext, name: str, formula: Path) -> Case:
    """Returns the case for `formula`. Both programs print the model."""
    reductio_command = context.build_search_command("solve", "cnf", formula, "--engine", "walksat")
    return Case(name, reductio_command, {"probSAT": Command(["probSAT", "-a", formula, 1])}, expected="sat")


def generate_random_cases(
    context: BenchmarkContext, parameter_sets: Sequence[tuple[int, int, float, int]]
) -> Iterator[Case]:
    """Yields a case for each clause width, variable count, ratio and seed in `parameter_sets`."""
    for width, variable_count, ratio, seed in parameter_sets:
        formula = export_random_formula(context, width, variable_count, ratio, seed)
        yield build_case(context, f"{width}-SAT, {variable_count} variables, ratio {ratio}, seed {seed}", formula)


def generate_export_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields cases with pairwise at-most-one, the encoding that `walksat` uses for these problems."""
    exports: dict[str, list[object]] = {f"queens-{size}": ["queens", size] for size in (30, 60)}
    for graph, color_count in [("le450_25a", 25), ("DSJC125.9", 48), ("queen9_9", 11)]:
        path = context.corpus / "col" / f"{graph}.col"
        exports[f"{graph}-{color_count}"] = ["color", path, "--colors", color_count, "--encoding", "assignment"]
    for name, arguments in exports.items():
        yield build_case(
            context,
            name,
            context.export_formula(f"{name}-pairwise.cnf", *arguments, "--amo", "pairwise", "--no-comments"),
        )


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields tables for random formulas and exported formulas."""
    # The time of one run varies widely, so each entry of FORMULA_PARAMETERS has two formulas.
    parameter_sets = [(*parameters, seed) for parameters in FORMULA_PARAMETERS for seed in (101, 102)]
    yield Table(
        "Satisfying random k-SAT",
        generate_random_cases(context, parameter_sets[:3] if context.quick else parameter_sets),
        timeout=8,
    )
    if not context.quick:
        yield Table(
            "Satisfying a million variables", generate_random_cases(context, [(3, 1_000_000, 3.9, 101)]), timeout=60
        )
    yield Table("Satisfying queens and coloring formulas", generate_export_cases(context), timeout=3)
