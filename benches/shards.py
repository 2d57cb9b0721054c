"""Runs a job unsharded and then sharded, each on one thread, and prints the overhead and the load balance.

python3 benches/shards.py 256 count queens 20
"""

import argparse
import json
import subprocess
import time
from pathlib import Path

from run import build_binary


def run_timed(command: list[str]) -> tuple[float, str]:
    """Runs `command` and returns its wall-clock time in seconds and its standard output."""
    start = time.perf_counter()
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return time.perf_counter() - start, output


def parse_answer(output: str) -> list[object]:
    """Returns the fields of `output` that must be equal in the unsharded and the merged result."""
    record = json.loads(output)
    return [record.get(field) for field in ("status", "count", "objective")]


def main() -> None:
    """Runs the job and prints the timings as a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, metavar="PATH", help="time this binary instead of building one")
    parser.add_argument("shards", type=int)
    parser.add_argument("job", nargs=argparse.REMAINDER, help="VERB PROBLEM INPUT [OPTIONS]")
    arguments = parser.parse_args()
    binary = str(arguments.binary or build_binary())
    job_command = [binary, *arguments.job, "--threads", "1", "--json"]

    unsharded_seconds, expected_output = run_timed(job_command)
    shard_runs = [
        run_timed([*job_command, "--shard", f"{shard_number}/{arguments.shards}"])
        for shard_number in range(1, arguments.shards + 1)
    ]
    records = "".join(output for _, output in shard_runs)
    merged_output = subprocess.check_output([binary, "merge", "-", "--json"], input=records, text=True)
    if parse_answer(merged_output) != parse_answer(expected_output):
        raise SystemExit(
            f"merged shard result {parse_answer(merged_output)} "
            f"differs from unsharded result {parse_answer(expected_output)}"
        )

    total_seconds, max_seconds = sum(seconds for seconds, _ in shard_runs), max(seconds for seconds, _ in shard_runs)
    print("| Job | One run | All shards | Total ÷ one run | Slowest ÷ mean | Projected speed-up |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    overhead, imbalance = total_seconds / unsharded_seconds, max_seconds * arguments.shards / total_seconds
    figures = f"{overhead:.2f} | {imbalance:.2f} | {unsharded_seconds / max_seconds:.0f}×"
    print(f"| `{' '.join(arguments.job)}` | {unsharded_seconds:.1f} s | {total_seconds:.1f} s | {figures} |")


if __name__ == "__main__":
    main()
