"""Finds performance cliffs: instances on which `auto` is far slower than another engine, or grows too fast.

    python3 benches/cliffs.py [--binary PATH] [--seed N] [--limit SECONDS] [--problems A,B] [--shapes A,B] [--verbs A,B]

Each problem is generated in several shapes at three sizes a factor of ten apart. Every verb runs under `auto` on one
thread. If that takes over 0.1 s, it also runs under each named engine, and under CP-SAT if `ortools` is installed.
Times are CPU times, so a busy machine does not distort the ratios. The exit code is 1 if two answers differ.
"""

import argparse
import importlib.util
import itertools
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cliff_shapes import GRAPH_SHAPES, JOB_SHAPES, POINT_SHAPES, Edge

MIN_SECONDS = 0.1
"""Lower bound on the denominator of a time ratio, and the time above which other engines are run."""
ENGINES = ("native", "backtrack", "cadical", "dpll")
VERBS = {"solve": ["solve", "--json"], "count": ["count", "--json"], "list": ["list", "--limit", "10"]}
MAX_REPORTED_ROWS = 15


@dataclass(frozen=True)
class Instance:
    """The contents of an input file, its command-line options and, for a graph, its weighted edges."""

    text: str
    options: tuple[str, ...] = ()
    edges: tuple[tuple[int, int, int], ...] = ()


@dataclass(frozen=True)
class RunResult:
    """The CPU time and peak memory of one process. `answer` is None if the result is unknown."""

    seconds: float
    megabytes: float = 0
    answer: str | None = None


def format_graph(edges: list[Edge], weights: list[int] | None, *options: str) -> Instance:
    """Formats `edges` and the optional `weights` as a DIMACS instance."""
    weighted_edges = tuple(
        (u, v, weight) for (u, v), weight in zip(edges, weights or itertools.repeat(1), strict=False)
    )
    lines = [f"e {u + 1} {v + 1}" + (f" {weight}" if weights else "") for u, v, weight in weighted_edges]
    return Instance("\n".join([f"p edge {max(map(max, edges)) + 1} {len(edges)}", *lines, ""]), options, weighted_edges)


def generate_instances(problem: str, scale: int, rng: random.Random) -> Iterator[tuple[str, Instance]]:
    """Yields the name and an instance of each shape of `problem`. `scale` is 1, 10 or 100."""
    if problem == "schedule":
        for (name, generate_jobs), ratio in itertools.product(JOB_SHAPES.items(), (2.5, 10)):
            lengths, machine_count = generate_jobs(40 * scale, rng), str(int(40 * scale / ratio))
            yield f"{name}/{ratio}", Instance("\n".join(map(str, ["length", *lengths])), ("--machines", machine_count))
    elif problem == "tsp":
        for name, generate_points in POINT_SHAPES.items():
            rows = (f"c{index},{x},{y}" for index, (x, y) in enumerate(generate_points(6 * scale, rng)))
            yield name, Instance("\n".join(["name,x,y", *rows]))
    else:
        for name, generate_edges in GRAPH_SHAPES.items():
            edges = sorted({(min(edge), max(edge)) for edge in generate_edges(40 * scale, rng) if edge[0] != edge[1]})
            yield name, format_graph(edges, None)
            if problem == "longest-path":
                yield f"{name}/uniform", format_graph(edges, [rng.randint(1, 100) for _ in edges])
                yield f"{name}/skewed", format_graph(edges, [int(10 ** rng.uniform(0, 6)) for _ in edges])


def run_reductio(base_command: list[str], timeout: float) -> RunResult:
    """Runs `base_command` on one thread. The output of `list` is not compared: its answer is `listed`."""
    command = [*base_command, "--threads", "1", "--timeout", str(timeout), "--max-memory", "2G"]
    with tempfile.TemporaryFile("w+") as output:
        child = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        record = json.loads(output.readline() or "{}") if "--json" in base_command else {"status": "listed"}
    if child.returncode not in (0, 10, 20) or record.get("status", "unknown") == "unknown":
        return RunResult(timeout, usage.ru_maxrss / 1024)
    answer = str(record.get("count", record.get("objective", record["status"])))
    return RunResult(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, answer)


def run_cp_sat(problem: str, instance: Instance, timeout: float) -> RunResult:
    """Solves the standard CP-SAT model of `problem`. The time excludes model construction."""
    from ortools.sat.python import cp_model

    model, root = cp_model.CpModel(), max(v for _, v, _ in instance.edges) + 1
    if problem in ("color", "gold"):
        colors = [model.new_int_var(0, 3 if problem == "gold" else root, "") for _ in range(root)]
        for u, v, _ in instance.edges:
            model.add(colors[u] != colors[v])
        costs = [model.new_int_var(0, root, "") for _ in range(root if problem == "gold" else 1)]
        for color, cost in zip(colors, itertools.cycle(costs)):
            model.add(cost >= color + (-2 if problem == "gold" else 1))
        model.minimize(sum(costs))
    else:
        weights = {arc: weight for u, v, weight in instance.edges for arc in ((u, v), (v, u))}
        weights |= {arc: 0 for v in range(root) for arc in ((root, v), (v, root), (v, v))}
        arc_literals = {arc: model.new_bool_var("") for arc in weights}
        model.add_circuit([(u, v, literal) for (u, v), literal in arc_literals.items()])
        model.maximize(sum(weights[arc] * arc_literals[arc] for arc in weights))
    solver, start = cp_model.CpSolver(), time.process_time()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, timeout
    status = solver.solve(model)
    if status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
        return RunResult(timeout)
    answer = "unsat" if status == cp_model.INFEASIBLE else str(round(solver.objective_value))
    return RunResult(time.process_time() - start, answer=answer)


def print_top_rows(title: str, rows: list[tuple[float, str]]) -> None:
    """Prints the `MAX_REPORTED_ROWS` rows with the largest values."""
    print(f"\n{title}")
    for value, text in sorted(rows, reverse=True)[:MAX_REPORTED_ROWS]:
        print(f"{value:8.1f}  {text}")


def parse_arguments() -> argparse.Namespace:
    """Parses the command-line arguments."""
    parser = argparse.ArgumentParser(description=__doc__)
    split_commas: Callable[[str], list[str]] = lambda text: text.split(",")
    parser.add_argument("--binary", default=str(Path(__file__).parent.parent / "target/release/reductio"))
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--limit", type=float, default=5.0)
    parser.add_argument("--problems", type=split_commas, default="color,gold,longest-path,hamilton,paths,schedule,tsp")
    parser.add_argument("--shapes", type=split_commas)
    parser.add_argument("--verbs", type=split_commas, default=",".join(VERBS))
    parser.add_argument("--engines", type=split_commas, default=",".join([*ENGINES, "cp-sat"]))
    return parser.parse_args()


def run_peers(command: list[str], instance: Instance, arguments: argparse.Namespace) -> dict[str, RunResult]:
    """Runs `command` with each selected engine, and runs CP-SAT if it has a model for the problem."""
    selected_engines = (engine for engine in ENGINES if engine in arguments.engines)
    runs = {engine: run_reductio([*command, "--engine", engine], arguments.limit) for engine in selected_engines}
    has_model = command[1] == "solve" and command[2] in ("color", "gold", "longest-path")
    if has_model and "cp-sat" in arguments.engines and importlib.util.find_spec("ortools"):
        runs["cp-sat"] = run_cp_sat(command[2], instance, arguments.limit)
    return runs


def main() -> int:
    """Runs every case, and prints the largest time ratios and growth exponents."""
    arguments, exit_code = parse_arguments(), 0
    print(f"seed {arguments.seed}")
    ratios: list[tuple[float, str]] = []
    growth: dict[str, list[tuple[float, str]]] = {"time": [], "memory": []}
    previous_runs: dict[str, RunResult] = {}
    for problem, scale in itertools.product(arguments.problems, (1, 10, 100)):
        instances = generate_instances(problem, scale, random.Random(f"{arguments.seed} {problem} {scale}"))
        for (shape, instance), verb in itertools.product(instances, arguments.verbs):
            series = f"{verb} {problem} {shape}"
            previous = previous_runs.get(series)
            if (previous and previous.answer is None) or shape.split("/")[0] not in (
                arguments.shapes or [shape.split("/")[0]]
            ):
                continue
            with tempfile.NamedTemporaryFile("w") as file:
                file.write(instance.text)
                file.flush()
                command = [arguments.binary, verb, problem, file.name, *VERBS[verb][1:], *instance.options]
                auto_run = previous_runs[series] = run_reductio(command, arguments.limit)
                peer_runs = run_peers(command, instance, arguments) if auto_run.seconds > MIN_SECONDS else {}
            name = f"{series} ×{scale}: {f'{auto_run.seconds:.2f} s' if auto_run.answer else 'unknown'}"
            answers = {engine: run.answer for engine, run in {"auto": auto_run, **peer_runs}.items() if run.answer}
            if len(set(answers.values())) > 1:
                print(f"answers differ for {name}: {answers}")
                exit_code = 1
            for engine in sorted(peer_runs, key=lambda engine: peer_runs[engine].seconds)[:1]:
                seconds = peer_runs[engine].seconds
                ratios.append((auto_run.seconds / max(seconds, MIN_SECONDS), f"{name}, {engine} {seconds:.2f} s"))
            if previous:
                growth["time"].append(
                    (math.log10(auto_run.seconds / max(previous.seconds, MIN_SECONDS / 10) or 1), name)
                )
                growth["memory"].append(
                    (math.log10(auto_run.megabytes / previous.megabytes), f"{name}, {auto_run.megabytes:.0f} MB")
                )
    print_top_rows("Time of auto ÷ time of the fastest other engine", ratios)
    for quantity, rows in growth.items():
        print_top_rows(f"Exponent of the growth in {quantity} from the previous size", rows)
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
