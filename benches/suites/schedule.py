"""Proving the minimum makespan of long random jobs, compared with prtpy's complete Karmarkar-Karp."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import BenchmarkContext, Case, Table, build_python_peer

MAX_PEER_JOBS = 20
"""The peer's time doubles with each job, so it is skipped above this job count."""


def write_jobs(job_count: int, bit_count: int, path: Path) -> None:
    """Writes `job_count` seeded random lengths of at most `bit_count` bits."""
    rng = random.Random(job_count * bit_count)
    path.write_text("".join(f"{rng.randrange(1, 1 << bit_count)}\n" for _ in range(job_count)))


def run_prtpy(path: str, machine_count: int) -> int:
    """Returns the minimum makespan of the jobs at `path` on `machine_count` machines."""
    import prtpy

    lengths = [int(token) for token in Path(path).read_text().split()]
    algorithm = prtpy.partitioning.complete_karmarkar_karp
    return max(map(sum, prtpy.partition(algorithm=algorithm, numbins=machine_count, items=lengths)))


def generate_cases(context: BenchmarkContext, sizes: list[tuple[int, int, int]]) -> Iterator[Case]:
    """Yields a case for each job count, bit count and machine count in `sizes`."""
    for job_count, bit_count, machine_count in sizes[:1] if context.quick else sizes:
        path = context.generate_input(f"jobs-{job_count}-{bit_count}.txt", partial(write_jobs, job_count, bit_count))
        peers = (
            {"prtpy": build_python_peer(run_prtpy, path, machine_count, modules=["prtpy"])}
            if job_count <= MAX_PEER_JOBS
            else {}
        )
        reductio_command = context.build_search_command("solve", "schedule", path, "--machines", machine_count)
        yield Case(f"{job_count} jobs of {bit_count} bits, {machine_count} machines", reductio_command, peers)


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields both tables. From about 54 jobs of 48 bits a perfect partition exists, so 54-bit cases are slowest."""
    yield Table("Schedule, beside prtpy", generate_cases(context, [(18, 48, 2), (20, 48, 2)]), timeout=60)
    two_machine_sizes = [(50, 48, 2), (54, 48, 2), (64, 48, 2), (100, 48, 2), (58, 54, 2), (64, 54, 2)]
    yield Table(
        "Schedule, larger",
        generate_cases(context, [*two_machine_sizes, (40, 48, 3), (36, 48, 5), (34, 48, 8)]),
        timeout=60,
    )
