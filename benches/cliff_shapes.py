"""The instance generators of `cliffs.py`. Each takes an approximate size and a random number generator."""

import itertools
import math
from collections.abc import Callable
from random import Random

Edge = tuple[int, int]


def generate_planar(size: int, rng: Random) -> list[Edge]:
    """Returns the edges of a grid in which each cell has a random diagonal."""
    side = math.isqrt(size)
    edges = [(v, v + 1) for v in range(side * side) if (v + 1) % side] + [
        (v, v + side) for v in range(side * side - side)
    ]
    corners = (v for v in range(side * side - side) if (v + 1) % side)
    return edges + [rng.choice([(v, v + side + 1), (v + 1, v + side)]) for v in corners]


def generate_near_clique(size: int, rng: Random) -> list[Edge]:
    """Returns a complete graph of about `10 * size` edges, with a few edges removed."""
    vertex_count = math.isqrt(20 * size)
    return [edge for edge in itertools.combinations(range(vertex_count), 2) if rng.random() > 0.5 / vertex_count]


def generate_components(size: int, rng: Random, overlap: int = 0) -> list[Edge]:
    """Returns planar subgraphs of 16 vertices each. Consecutive subgraphs share `overlap` vertices."""
    return [(u + start, v + start) for start in range(0, size, 16 - overlap) for u, v in generate_planar(16, rng)]


GRAPH_SHAPES: dict[str, Callable[[int, Random], list[Edge]]] = {
    "star": lambda size, _: [(0, v) for v in range(1, size)],
    "path": lambda size, _: list(itertools.pairwise(range(size))),
    "tree": lambda size, rng: [(rng.randrange(v), v) for v in range(1, size)],
    "wheel": lambda size, _: [edge for v in range(1, size) for edge in ((0, v), (v, v % (size - 1) + 1))],
    "near-clique": generate_near_clique,
    "components": generate_components,
    "blocks": lambda size, rng: generate_components(size, rng, overlap=1),
    "hubs": lambda size, _: list(itertools.product(range(3), range(3, size))),
    "bipartite": lambda size, rng: [(2 * rng.randrange(size // 2), v | 1) for v in range(size) for _ in range(2)],
    "planar": generate_planar,
    "sparse": lambda size, rng: [(rng.randrange(size), rng.randrange(size)) for _ in range(3 * size // 2)],
}

JOB_SHAPES: dict[str, Callable[[int, Random], list[int]]] = {
    "uniform": lambda size, rng: [rng.randint(1, 100) for _ in range(size)],
    "similar": lambda size, rng: [rng.randint(90, 110) for _ in range(size)],
    "few-lengths": lambda size, rng: [rng.choice((30, 45, 70)) for _ in range(size)],
    "skewed": lambda size, rng: [int(10 ** rng.uniform(0, 4)) for _ in range(size)],
}

POINT_SHAPES: dict[str, Callable[[int, Random], list[tuple[int, int]]]] = {
    "uniform": lambda size, rng: [(rng.randrange(10**4), rng.randrange(10**4)) for _ in range(size)],
    "line": lambda size, rng: [(rng.randrange(10**4), 0) for _ in range(size)],
    "lattice": lambda size, _: [divmod(index, math.isqrt(size)) for index in range(size)],
    "clusters": lambda size, rng: [
        (1000 * rng.randrange(3) + rng.randrange(30), rng.randrange(30)) for _ in range(size)
    ],
    "duplicates": lambda size, rng: [(rng.randrange(3), rng.randrange(3)) for _ in range(size)],
}
