"""Proving tours optimal, compared with CP-SAT, and the larger TSPLIB files without a peer."""

import math
import random
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness import BenchmarkContext, Case, Table, build_python_peer

Point = tuple[float, float]

PEER_INSTANCES = [
    "eil76",
    "gr96",
    "rat99",
    "kroA100",
    "rd100",
    "lin105",
    "bier127",
    "ch130",
    "ch150",
    "u159",
    "a280",
    "ftv64",
]


def compute_geo_distance(a: Point, b: Point) -> int:
    """Returns the TSPLIB `GEO` distance between `a` and `b`, in kilometers."""
    (lat_a, lon_a), (lat_b, lon_b) = ([3.141592 * (int(x) + 5 * (x - int(x)) / 3) / 180 for x in p] for p in (a, b))
    longitude_cosine = math.cos(lon_a - lon_b)
    cosine = ((1 + longitude_cosine) * math.cos(lat_a - lat_b) - (1 - longitude_cosine) * math.cos(lat_a + lat_b)) / 2
    return int(6378.388 * math.acos(min(1, cosine)) + 1)


def parse_distance_matrix(text: str) -> list[list[int]]:
    """Parses a TSPLIB file of type `FULL_MATRIX`, `GEO` or `EUC_2D` into a distance matrix."""
    city_count = int(re.findall(r"DIMENSION\s*:\s*(\d+)", text)[0])
    tokens = text.split("_SECTION")[1].split()
    if "FULL_MATRIX" in text:
        return [
            [int(token) for token in tokens[row * city_count : (row + 1) * city_count]] for row in range(city_count)
        ]
    points = [(float(tokens[3 * city + 1]), float(tokens[3 * city + 2])) for city in range(city_count)]
    metric: Callable[[Point, Point], int] = (
        compute_geo_distance if "GEO" in text else lambda a, b: int(math.dist(a, b) + 0.5)
    )
    return [[metric(a, b) for b in points] for a in points]


def run_cp_sat(path: str) -> int | None:
    """Returns the optimum from `AddCircuit` on one worker, with the full linear relaxation as in `max_lp`."""
    from ortools.sat.python import cp_model

    matrix, model, solver = parse_distance_matrix(Path(path).read_text()), cp_model.CpModel(), cp_model.CpSolver()
    arcs = [(a, b, model.new_bool_var("")) for a in range(len(matrix)) for b in range(len(matrix)) if a != b]
    model.add_circuit(arcs)
    model.minimize(cp_model.LinearExpr.weighted_sum([arc for _, _, arc in arcs], [matrix[a][b] for a, b, _ in arcs]))
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2
    return round(solver.objective_value) if solver.solve(model) == cp_model.OPTIMAL else None


def write_points(city_count: int, path: Path) -> None:
    """Writes a TSPLIB file of `city_count` seeded random points in a square."""
    rng = random.Random(city_count)
    rows = "".join(f"{city + 1} {rng.randrange(10_000)} {rng.randrange(10_000)}\n" for city in range(city_count))
    path.write_text(f"DIMENSION: {city_count}\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{rows}")


def list_tsplib_instances(context: BenchmarkContext) -> Iterator[tuple[Path, int, int]]:
    """Yields the path, city count and optimum of each TSPLIB file, in ascending order of city count."""
    rows = re.findall(r"(?m)^(tsp/\S+)\t.*optimum=(\d+);vertices=(\d+)", (context.corpus / "MANIFEST.tsv").read_text())
    for name, optimum, city_count in sorted(rows, key=lambda row: int(row[2])):
        yield context.corpus / name, int(city_count), int(optimum)


def generate_peer_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields the cases that both reductio and CP-SAT run."""
    names, sizes = (PEER_INSTANCES[:2], [60]) if context.quick else (PEER_INSTANCES, [80, 120])
    inputs: list[tuple[Path, int | None]] = [
        (path, optimum) for path, _, optimum in list_tsplib_instances(context) if path.stem in names
    ]
    inputs += [(context.generate_input(f"points-{size}.tsp", partial(write_points, size)), None) for size in sizes]
    for path, optimum in inputs:
        peers = {"CP-SAT": build_python_peer(run_cp_sat, path, modules=["ortools.sat.python.cp_model"])}
        yield Case(path.stem, context.build_search_command("solve", "tsp", path), peers, expected=optimum)


def generate_standalone_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields cases for the TSPLIB files of 40 to 450 cities that are not in `PEER_INSTANCES`."""
    for path, city_count, optimum in list_tsplib_instances(context):
        if path.stem not in PEER_INSTANCES and 40 <= city_count <= (50 if context.quick else 450):
            yield Case(path.stem, context.build_search_command("solve", "tsp", path), expected=optimum)


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields one table with the peer and one without."""
    yield Table("TSP, proved optimal", generate_peer_cases(context), timeout=10)
    yield Table("TSP, the other TSPLIB files", generate_standalone_cases(context), timeout=60)
