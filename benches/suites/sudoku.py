"""Lists of 9x9 sudoku, compared with tdoku, with reading, verifying and printing included.

The peer is a program `tdoku LIMIT` around the library's `SolveSudoku`. It reads a list on standard input and prints
a line for each puzzle: the solution when LIMIT is 1, and otherwise the count.
"""

import hashlib
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import BenchmarkContext, Case, Command, Table

LIST_LENGTHS = {
    "17_clue": 200_000,
    "magictour_top1465": 100_000,
    "forum_hardest_1905_11plus": 20_000,
    "forum_hardest_1106": 10_000,
    "serg_multi_solution": 200_000,
}
"""Each list, with the length at which tdoku needs about half a second."""


def read_puzzles(path: Path) -> list[str]:
    """Returns the puzzles in the list file at `path`."""
    return [line[:81] for line in path.read_text().splitlines() if line and not line.startswith("#")]


def write_permuted_puzzles(source: Path, length: int, path: Path) -> None:
    """Writes `length` puzzles from `source` under random symmetries, which change both solvers' search trees."""
    rng, originals = random.Random(length), read_puzzles(source)

    def permute_indices() -> list[int]:
        return [3 * band + line for band in rng.sample(range(3), 3) for line in rng.sample(range(3), 3)]

    with path.open("w") as file:
        for index in range(length):
            puzzle, rows, columns = originals[index % len(originals)], permute_indices(), permute_indices()
            row_stride, column_stride = rng.sample([1, 9], 2)
            cells = "".join(puzzle[row_stride * row + column_stride * column] for row in rows for column in columns)
            print(cells.translate(str.maketrans("123456789", "".join(rng.sample("123456789", 9)))), file=file)


def hash_output(output: str) -> str:
    """Returns a hash of `output`. Both programs must print the same solutions or counts."""
    return hashlib.sha256(output.replace("at least ", "").encode()).hexdigest()[:8]


def count_solved(output: str) -> int:
    """Returns the number of solutions in `output`, which is compared when solutions are not unique."""
    return sum(len(line) == 81 for line in output.splitlines())


def generate_cases(context: BenchmarkContext, solution_limit: int, is_permuted: bool) -> Iterator[Case]:
    """Yields a case for each list: solving if `solution_limit` is 1, and otherwise counting up to it."""
    for name, length in list(LIST_LENGTHS.items())[: 2 if context.quick else None]:
        path = context.corpus / "sudoku" / f"{name}.txt"
        if is_permuted:
            path = context.generate_input(f"{name}-{length}.txt", partial(write_permuted_puzzles, path, length))
        parse_answer = count_solved if solution_limit == 1 and "multi" in name else hash_output
        arguments = (
            ["solve", "sudoku", path] if solution_limit == 1 else ["count", "sudoku", path, "--limit", solution_limit]
        )
        reductio_command, peer = (
            context.build_search_command(*arguments, parse_answer=parse_answer, json_output=False),
            Command(["tdoku", solution_limit], parse_answer, path),
        )
        puzzle_count = len(read_puzzles(path))
        yield Case(f"{name}, {puzzle_count} puzzles", reductio_command, {"tdoku": peer}, unit_count=puzzle_count)


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields the solving and counting tables. The published lists take milliseconds, so they also measure startup."""
    for is_permuted in [False] if context.quick else [False, True]:
        title_prefix = "Sudoku lists, lengthened by symmetries" if is_permuted else "Sudoku lists as published"
        yield Table(f"{title_prefix}: solve", generate_cases(context, 1, is_permuted), timeout=10, unit="puzzles")
        yield Table(f"{title_prefix}: count to 2", generate_cases(context, 2, is_permuted), timeout=10, unit="puzzles")
