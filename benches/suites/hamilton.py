"""Hamilton cycles, compared with the cut-set CEGAR solver."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from cegar import Edges, build_cegar_peers, write_graph
from harness import BenchmarkContext, Case, Table

SAMPLE_STEP = 4
"""Every fourth Flinders graph is compared with the peer, whose timeouts make the full set slow."""


def generate_planted_cubic(vertex_count: int) -> Edges:
    """Yields the edges of a cycle in random vertex order and of a perfect matching."""
    rng = random.Random(vertex_count)
    order = rng.sample(range(vertex_count), vertex_count)
    yield from zip(order, order[1:] + order[:1], strict=True)
    yield from ((vertex, vertex + 1) for vertex in range(0, vertex_count, 2))


def generate_flower_snark(petal_count: int) -> Edges:
    """Yields the edges of Isaacs' flower snark. `petal_count` must be odd."""
    for petal in range(petal_count):
        center, next_center = 4 * petal, 4 * ((petal + 1) % petal_count)
        next_leaves = (1, 3, 2) if next_center == 0 else (1, 2, 3)
        for leaf, next_leaf in zip((1, 2, 3), next_leaves, strict=True):
            yield from ((center, center + leaf), (center + leaf, next_center + next_leaf))


def generate_grid(side: int) -> Edges:
    """Yields the edges of a square grid. If `side` is odd, its bipartition is unbalanced."""
    yield from ((vertex, vertex + 1) for vertex in range(side * side) if (vertex + 1) % side)
    yield from ((vertex, vertex + side) for vertex in range(side * side - side))


def generate_clusters(separator_size: int, cluster_size: int) -> Edges:
    """Yields `separator_size + 1` random clusters connected only through `separator_size` vertices."""
    rng = random.Random(cluster_size)
    for start in range(separator_size, separator_size + (separator_size + 1) * cluster_size, cluster_size):
        yield from ((start + u, start + v) for u, v in generate_planted_cubic(cluster_size))
        yield from (
            (separator_vertex, start + offset)
            for separator_vertex in range(separator_size)
            for offset in rng.sample(range(cluster_size), 2)
        )


def build_cycle_case(context: BenchmarkContext, graph: Path, expected: str, *, with_peer: bool = True) -> Case:
    """Returns the case that searches the file `graph` for a Hamilton cycle."""
    reductio_command = context.build_search_command("solve", "hamilton", graph, "--cycle")
    return Case(graph.stem, reductio_command, build_cegar_peers(graph) if with_peer else {}, expected)


def generate_synthetic_cases(
    context: BenchmarkContext, expected: str, graphs: dict[str, Callable[[], Edges]]
) -> Iterator[Case]:
    """Yields a case for each generator in `graphs`."""
    for name, generate_edges in list(graphs.items())[: 1 if context.quick else None]:
        yield build_cycle_case(
            context, context.generate_input(f"{name}.col", partial(write_graph, generate_edges)), expected
        )


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields tables for the Flinders graphs, then for generated graphs with and without a Hamilton cycle."""
    flinders_graphs = sorted(
        context.corpus.glob("hcp/fhcp/*.col"), key=lambda path: int(path.stem.removeprefix("graph"))
    )
    flinders_graphs = flinders_graphs[:8] if context.quick else flinders_graphs
    sample = (build_cycle_case(context, graph, "sat") for graph in flinders_graphs[SAMPLE_STEP - 1 :: SAMPLE_STEP])
    yield Table("Hamilton cycle, every fourth Flinders graph", sample, timeout=10)
    yield Table(
        "Hamilton cycle, all Flinders graphs",
        (build_cycle_case(context, g, "sat", with_peer=False) for g in flinders_graphs),
        timeout=10,
    )
    hamiltonian_graphs: dict[str, Callable[[], Edges]] = {
        "cubic-1000": partial(generate_planted_cubic, 1000),
        "cubic-20000": partial(generate_planted_cubic, 20_000),
        "grid-100": partial(generate_grid, 100),
    }
    yield Table(
        "Hamilton cycle, generated graphs", generate_synthetic_cases(context, "sat", hamiltonian_graphs), timeout=10
    )
    non_hamiltonian_graphs: dict[str, Callable[[], Edges]] = {
        "flower-15": partial(generate_flower_snark, 15),
        "flower-101": partial(generate_flower_snark, 101),
        "grid-15": partial(generate_grid, 15),
        "clusters-3x200": partial(generate_clusters, 3, 200),
    }
    yield Table("No Hamilton cycle", generate_synthetic_cases(context, "unsat", non_hamiltonian_graphs), timeout=10)
