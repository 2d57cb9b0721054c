"""Sudoku from 25x25 to 49x49, compared with Kissat on the extended encoding. Writing that formula is not timed."""

from collections.abc import Iterator

from harness import BenchmarkContext, Case, Command, Table

RANDOM_PARAMETERS = [(25, 30), (25, 40), (25, 45), (25, 50), (36, 40), (36, 50), (36, 55), (49, 45), (49, 54), (49, 60)]
"""Sides and percentages of givens: below, at and above the hardest percentage for each side."""

SEED = 101


def build_case(context: BenchmarkContext, name: str, puzzle: object) -> Case:
    """Returns the case for `puzzle`."""
    formula = context.export_formula(
        f"sudoku-{name}.cnf", "sudoku", puzzle, "--encoding", "extended", "--amo", "pairwise"
    )
    return Case(
        name,
        context.build_search_command("solve", "sudoku", puzzle),
        {"Kissat": Command(["kissat", "-q", "-n", formula])},
    )


def generate_published_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields a case for each large grid in the corpus. The 25x25 grids have unique solutions."""
    for side in (25, 36, 49):
        for path in sorted((context.corpus / "sudoku" / "large").glob(f"*_{side}x{side}*.txt")):
            yield build_case(context, path.stem, path)


def generate_random_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields cases for complete grids with random cells cleared."""
    for side, given_percent in RANDOM_PARAMETERS[: 3 if context.quick else None]:
        yield build_case(
            context, f"{side}x{side}-{given_percent}-given", f"random:{side},given={given_percent},seed={SEED}"
        )


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields separate tables for published and generated grids."""
    if not context.quick:
        yield Table("Large sudoku, published", generate_published_cases(context), timeout=10)
    yield Table("Large sudoku, random", generate_random_cases(context), timeout=10)
