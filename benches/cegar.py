"""Ohashi and Soh's cut-set CEGAR solver, `cegar-fix`, and the graph files that it reads."""

from collections.abc import Callable, Iterable
from pathlib import Path

from harness import Command

Edges = Iterable[tuple[int, int]]


def build_cegar_peers(graph: Path) -> dict[str, Command]:
    """Returns the `cegar-fix` command for `graph`, with the options that its authors report as fastest."""
    return {"cegar-fix": Command(["cegar-fix", "-i", graph, "-e", 1, "-b", 3, "-y", 3, "-t", 3, "-l", 1])}


def write_graph(generate_edges: Callable[[], Edges], path: Path) -> None:
    """Writes the zero-based edges from `generate_edges` to `path` in DIMACS format."""
    pairs = sorted({(min(edge) + 1, max(edge) + 1) for edge in generate_edges() if edge[0] != edge[1]})
    lines = "".join(f"e {u} {v}\n" for u, v in pairs)
    path.write_text(f"p edge {max(v for _, v in pairs)} {len(pairs)}\n{lines}")
