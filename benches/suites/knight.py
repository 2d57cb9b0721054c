"""Closed knight's tours, compared with the cut-set CEGAR solver, and the counts of tours."""

from collections.abc import Iterator
from functools import partial

from cegar import Edges, build_cegar_peers, write_graph
from harness import BenchmarkContext, Case, Table

MAX_PEER_SIDE = 200


def generate_moves(side: int) -> Edges:
    """Yields the edges of the knight's graph on a `side` by `side` board."""
    for square in range(side * side):
        row, column = divmod(square, side)
        for row_offset, column_offset in ((1, -2), (1, 2), (2, -1), (2, 1)):
            if row + row_offset < side and 0 <= column + column_offset < side:
                yield square, square + row_offset * side + column_offset


def generate_tour_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields the tour search cases. The peer reads the knight's graph from a file."""
    for side in [20] if context.quick else [50, 100, 200, 1000]:
        peers = {}
        if side <= MAX_PEER_SIDE:
            peers = build_cegar_peers(
                context.generate_input(f"knight-{side}.col", partial(write_graph, partial(generate_moves, side)))
            )
        yield Case(
            f"{side}x{side} closed",
            context.build_search_command("solve", "knight", f"{side}x{side}", "--closed"),
            peers,
            "sat",
        )
    for board, start in [] if context.quick else [("999x999", "500,500"), ("4x10000", "0,5000")]:
        yield Case(
            f"{board} from {start}",
            context.build_search_command("solve", "knight", board, "--from", start),
            expected="sat",
        )


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields the search table and the counting table. The expected counts are from OEIS A165134."""
    yield Table("Knight's tour", generate_tour_cases(context), timeout=10)
    expected_counts = {"6x6": 6637920} if context.quick else {"6x6": 6637920, "7x7": 165575218320}
    count_cases = (
        Case(board, context.build_search_command("count", "knight", board), expected=count)
        for board, count in expected_counts.items()
    )
    yield Table("Counting knight's tours", count_cases, timeout=30)
