"""Counting paths in a grid, compared with Graphillion, and the other path problems without a peer."""

from collections.abc import Iterator

from harness import BenchmarkContext, Case, Table, build_python_peer


def run_graphillion(side: int) -> int:
    """Counts corner-to-corner paths on one thread, with the edges in row-major order, Graphillion's fastest."""
    import _graphillion
    import graphillion

    _graphillion._omp_set_num_threads(1)
    edges = []
    for vertex in range(1, side * side + 1):
        if vertex % side:
            edges.append((vertex, vertex + 1))
        if vertex + side <= side * side:
            edges.append((vertex, vertex + side))
    graphillion.GraphSet.set_universe(edges, traversal="as-is")
    return int(graphillion.GraphSet.paths(1, side * side).len())


def generate_grid_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields the corner-to-corner counting cases. reductio computes its own edge order."""
    for side in [11] if context.quick else [12, 13, 14]:
        reductio_command = context.build_search_command(
            "count", "paths", f"grid:{side}x{side}", "--from", 1, "--to", side * side
        )
        peers = {"Graphillion": build_python_peer(run_graphillion, side, modules=["graphillion"])}
        yield Case(f"grid:{side}x{side}", reductio_command, peers)


def generate_standalone_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields cases for the counts in OEIS A001411, A007764 and A096969, and for longest paths."""
    for command_line, expected in [
        ("count walks 20", 897697164),
        ("count paths grid:9x9 --from 1 --to 81", 3266598486981642),
        ("count longest-path grid:9x9", 1490832682992),
        ("solve longest-path grid:30x30 --from 1 --to 900", 898),
        ("solve longest-path grid:1000x1000", 999_999),
    ]:
        yield Case(command_line, context.build_search_command(*command_line.split()), expected=expected)


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields one table with a peer and one without."""
    yield Table("Counting paths in a grid", generate_grid_cases(context), timeout=60)
    yield Table("Walks and longest paths", generate_standalone_cases(context), timeout=10)
