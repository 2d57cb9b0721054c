"""DIMACS export compared with CNFgen, and DIMACS parsing compared with Kissat."""

import json
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import BenchmarkContext, Case, Command, Table, build_python_peer

MEGABYTE = 1e6


def write_graph(vertex_count: int, edge_count: int, path: Path) -> None:
    """Writes a seeded random graph in DIMACS format."""
    rng = random.Random(vertex_count)
    pairs: set[tuple[int, ...]] = set()
    while len(pairs) < edge_count:
        pairs.add(tuple(sorted(rng.sample(range(1, vertex_count + 1), 2))))
    path.write_text(f"p edge {vertex_count} {edge_count}\n" + "".join(f"e {u} {v}\n" for u, v in sorted(pairs)))


def write_formula(variable_count: int, clause_count: int, width: int, path: Path) -> None:
    """Writes seeded random clauses. Each starts with a positive literal, so the all-true assignment is a model."""
    rng = random.Random(variable_count)
    with path.open("w") as file:
        file.write(f"p cnf {variable_count} {clause_count}\n")
        for _ in range(clause_count):
            first, *rest = rng.sample(range(1, variable_count + 1), width)
            print(first, *(v if rng.getrandbits(1) else -v for v in rest), 0, file=file)


def write_unsat_formula(formula: Path, path: Path) -> None:
    """Writes `formula` after two contradictory unit clauses, so Kissat parses its clauses but stores none."""
    header, _, clause_text = formula.read_text().partition("\n")
    header_prefix, _, clause_count = header.rpartition(" ")
    path.write_text(f"{header_prefix} {int(clause_count) + 2}\n1 0\n-1 0\n{clause_text}")


def write_all_true_model(variable_count: int, path: Path) -> None:
    """Writes the all-true assignment, which satisfies every formula from `write_formula`."""
    path.write_text(json.dumps({"status": "sat", "solution": list(range(1, variable_count + 1))}))


def extract_header(formula: str) -> str:
    """Returns the `p cnf` line of `formula`. Both programs must write the same variable and clause counts."""
    start = formula.index("p cnf")
    return formula[start : formula.index("\n", start)]


def run_cnfgen(graph: str, color_count: int) -> str:
    """Exports the assignment encoding with pairwise at-most-one, and returns its `p cnf` line."""
    import cnfgen

    formula = cnfgen.GraphColoringFormula(cnfgen.readGraph(graph, "simple", "dimacs"), color_count)
    formula.to_file("formula.cnf", export_header=False)
    return f"p cnf {formula.number_of_variables()} {formula.number_of_clauses()}"


def generate_export_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields cases for coloring formulas, the family that both programs generate."""
    sizes = [(500, 10_000, 10)] if context.quick else [(1000, 50_000, 20), (20_000, 100_000, 8), (300, 20_000, 60)]
    for vertex_count, edge_count, color_count in sizes:
        graph = context.generate_input(
            f"graph-{vertex_count}-{edge_count}.col", partial(write_graph, vertex_count, edge_count)
        )
        arguments = [
            "color",
            graph,
            "--colors",
            color_count,
            "--encoding",
            "assignment",
            "--amo",
            "pairwise",
            "--no-comments",
        ]
        megabytes = (
            context.export_formula(f"coloring-{vertex_count}-{edge_count}-{color_count}.cnf", *arguments).stat().st_size
            / MEGABYTE
        )
        peers = {"CNFgen": build_python_peer(run_cnfgen, graph, color_count, modules=["cnfgen"])}
        reductio_command = Command([context.binary, "encode", *arguments], extract_header)
        yield Case(
            f"{vertex_count} vertices, {color_count} colors, {megabytes:.0f} MB",
            reductio_command,
            peers,
            unit_count=megabytes,
        )


def generate_parsing_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields cases without search: reductio loads the formula and checks a model; Kissat loads it and adds watches."""
    sizes = [(50_000, 200_000, 3)] if context.quick else [(1_000_000, 4_000_000, 3), (20_000, 1_500_000, 7)]
    for variable_count, clause_count, width in sizes:
        formula = context.generate_input(
            f"random-{variable_count}-{clause_count}.cnf", partial(write_formula, variable_count, clause_count, width)
        )
        model = context.generate_input(f"all-true-{variable_count}.json", partial(write_all_true_model, variable_count))
        megabytes = formula.stat().st_size / MEGABYTE
        kissat_arguments = ["kissat", "-q", "-n", "--plain", "--lucky=false", "--preprocess=false", "--decisions=0"]
        files = {
            "Kissat": formula,
            "Kissat, storing nothing": context.generate_input(
                f"refuted-{formula.name}", partial(write_unsat_formula, formula)
            ),
        }
        peers = {name: Command([*kissat_arguments, file], lambda _: "read") for name, file in files.items()}
        reductio_command = Command([context.binary, "check", "cnf", formula, "--solution", model], lambda _: "read")
        yield Case(f"{width}-SAT, {megabytes:.0f} MB", reductio_command, peers, unit_count=megabytes)


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields the export table and the parsing table."""
    yield Table("DIMACS export", generate_export_cases(context), timeout=60, unit="MB")
    yield Table("DIMACS reading", generate_parsing_cases(context), timeout=60, unit="MB")
