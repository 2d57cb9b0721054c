"""Listing permutations, subsets and digits, compared with Python's itertools."""

import itertools
import os
from collections.abc import Iterator
from typing import TypeVar

from harness import BenchmarkContext, Case, Command, Table, build_python_peer

T = TypeVar("T")


def generate_rows(problem: str, elements: list[T]) -> Iterator[tuple[T, ...]]:
    """Returns the rows that `reductio list` prints for `problem`, over `elements`."""
    if problem == "rooks":
        return itertools.permutations(elements)
    if problem == "digits":
        return itertools.product(elements[:2], repeat=len(elements))
    return itertools.chain.from_iterable(itertools.combinations(elements, k) for k in range(len(elements) + 1))


def write_from_integers(problem: str, size: int) -> int:
    """Writes the rows, converting each integer to a string, and returns the file size in bytes."""
    with open("lines.txt", "w") as file:
        file.writelines(" ".join(map(str, row)) + "\n" for row in generate_rows(problem, list(range(size))))
    return os.path.getsize("lines.txt")


def write_from_strings(problem: str, size: int) -> int:
    """Writes the rows from precomputed strings, which is faster, and returns the file size in bytes."""
    with open("lines.txt", "w") as file:
        file.writelines(" ".join(row) + "\n" for row in generate_rows(problem, list(map(str, range(size)))))
    return os.path.getsize("lines.txt")


def generate_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields a case for each problem. The compared answer is the output length."""
    sizes = {"rooks": 8, "subsets": 16, "digits": 16} if context.quick else {"rooks": 10, "subsets": 22, "digits": 22}
    for problem, size in sizes.items():
        reductio_command = Command([context.binary, "list", problem, size], len)
        writers = {"itertools on numbers": write_from_integers, "itertools on strings": write_from_strings}
        peers = {
            name: build_python_peer(write, problem, size, modules=["itertools"]) for name, write in writers.items()
        }
        yield Case(f"{problem} {size}", reductio_command, peers)


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields the enumeration table."""
    yield Table("Listing", generate_cases(context), timeout=60)
