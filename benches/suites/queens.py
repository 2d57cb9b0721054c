"""Counting queens, compared with Kluev's counter, and solving boards of up to a million queens.

Kluev's board size N is a compile-time constant, so the peers are `kluev-queens-N`. The argument is the thread count.
"""

import random
import re
from collections.abc import Iterator

from harness import BenchmarkContext, Case, Command, Table

EXPECTED_COUNTS = {16: 14772512, 17: 95815104, 18: 666090624, 19: 4968057848}
"""OEIS A000170."""
MILLION = 1_000_000


def parse_kluev_answer(output: str) -> object:
    """Parses the line `Result: N`."""
    result = re.search(r"^Result: (\d+)$", output, re.MULTILINE)
    return result and result[1]


def generate_count_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields the counting cases, on empty boards."""
    for size in [16] if context.quick else EXPECTED_COUNTS:
        peers = {"Kluev": Command([f"kluev-queens-{size}", 1], parse_kluev_answer)}
        yield Case(
            f"{size} queens", context.build_search_command("count", "queens", size), peers, EXPECTED_COUNTS[size]
        )


def generate_place_options(size: int, placed_count: int) -> list[str]:
    """Returns `--place` options for `placed_count` seeded random, mutually non-attacking queens."""
    rng = random.Random(placed_count)
    occupied_lines: set[tuple[str, int]] = set()
    options: list[str] = []
    while len(options) < placed_count:
        row, column = rng.randrange(size), rng.randrange(size)
        lines = {("row", row), ("column", column), ("rising", row + column), ("falling", row - column)}
        if not lines & occupied_lines:
            occupied_lines |= lines
            options.append(f"--place={row},{column}")
    return options


def generate_placement_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields cases for large boards. The time includes verification and output."""
    for size, placed_count in [(MILLION, 0), (MILLION, 1000), (10_000, 9000)]:
        reductio_command = context.build_search_command(
            "solve", "queens", size, *generate_place_options(size, placed_count)
        )
        yield Case(f"{size} queens, {placed_count} placed", reductio_command, expected="sat")


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields the counting table and the solving table."""
    yield Table("Counting queens", generate_count_cases(context), timeout=120)
    yield Table("Placing queens", generate_placement_cases(context), timeout=10)
