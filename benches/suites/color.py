"""The chromatic number, compared with Kissat on the assignment encoding with a clique fixed.

The peer is given the chromatic number k. It is timed on the formula for k colors and, unless the clique
has k vertices, on the formula for k - 1 colors. Finding the clique and writing the formulas are not timed.
"""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import BenchmarkContext, Case, Command, Table

AdjacencySets = dict[int, set[int]]


def read_graph(path: Path) -> AdjacencySets:
    """Parses the DIMACS graph at `path`, ignoring self-loops."""
    graph: AdjacencySets = {}
    for tokens in map(str.split, path.read_text().splitlines()):
        if tokens[:1] == ["p"]:
            graph = {vertex: set() for vertex in range(1, int(tokens[2]) + 1)}
        elif tokens[:1] == ["e"] and tokens[1] != tokens[2]:
            graph[int(tokens[1])].add(int(tokens[2]))
            graph[int(tokens[2])].add(int(tokens[1]))
    return graph


def find_greedy_clique(graph: AdjacencySets) -> list[int]:
    """Returns the largest of the greedy cliques that start at each vertex."""

    def grow_clique(start: int) -> list[int]:
        clique, candidates = [start], set(graph[start])
        while candidates:
            clique.append(max(candidates, key=lambda vertex: (len(graph[vertex] & candidates), len(graph[vertex]))))
            candidates &= graph[clique[-1]]
        return clique

    return max(map(grow_clique, graph), key=lambda clique: (len(clique), sum(len(graph[vertex]) for vertex in clique)))


def write_formula(graph: AdjacencySets, clique: list[int], color_count: int, path: Path) -> None:
    """Writes the assignment encoding for `color_count` colors, with the first colors fixed on `clique`."""
    variables = {vertex: range((vertex - 1) * color_count + 1, vertex * color_count + 1) for vertex in graph}
    clauses = [[variables[vertex][color]] for color, vertex in enumerate(clique)]
    for vertex, neighbors in graph.items():
        clauses.append(list(variables[vertex]))
        for neighbor in sorted(neighbor for neighbor in neighbors if neighbor > vertex):
            clauses += ([-a, -b] for a, b in zip(variables[vertex], variables[neighbor], strict=True))
    lines = "".join(f"{' '.join(map(str, clause))} 0\n" for clause in clauses)
    path.write_text(f"p cnf {len(graph) * color_count} {len(clauses)}\n{lines}")


def build_kissat_command(context: BenchmarkContext, file: Path, chromatic_number: int) -> Command:
    """Returns a command that finds a coloring with `chromatic_number` colors and refutes one color fewer."""
    graph = read_graph(file)
    clique = find_greedy_clique(graph)
    sat_formula, *unsat_formulas = (
        context.generate_input(f"{file.stem}-{color_count}.cnf", partial(write_formula, graph, clique, color_count))
        for color_count in (chromatic_number, chromatic_number - 1)
        if color_count >= len(clique)
    )
    expected_lines = ["s SATISFIABLE", *("s UNSATISFIABLE" for _ in unsat_formulas)]
    arguments = ["kissat", "-q", "-n", sat_formula]
    if unsat_formulas and shutil.which("kissat"):
        arguments = ["sh", "-c", 'kissat -q -n "$0"; exec kissat -q -n "$1"', sat_formula, *unsat_formulas]
    return Command(arguments, lambda output: chromatic_number if output.splitlines() == expected_lines else None)


def generate_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields a case for each corpus graph, with its published chromatic number."""
    rows = [row.split("\t") for row in (context.corpus / "MANIFEST.tsv").read_text().splitlines()]
    for name, _, answers, *_ in [row for row in rows if row[0].startswith("col/")][:: 12 if context.quick else 1]:
        file, chromatic_number = (
            context.corpus / name,
            int(dict(pair.split("=") for pair in answers.split(";"))["chromatic"]),
        )
        yield Case(
            file.stem,
            context.build_search_command("solve", "color", file),
            {"Kissat": build_kissat_command(context, file, chromatic_number)},
            chromatic_number,
        )


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields the chromatic number table."""
    yield Table("Chromatic number", generate_cases(context), timeout=10)
