"""Benchmarks reductio against its peers and prints the time ratios as Markdown.

A ratio is the geometric mean of peer time divided by reductio's time, for whole processes on one thread.
A run without an answer counts as the timeout. A Python peer's startup is excluded. Peers are found on PATH.
The exit code is 1 if a run fails or answers differ.
"""

import argparse
import json
import os
import platform
import re
import runpy
import signal
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from harness import BenchmarkContext, Case
from measure import Measurement, measure_command
from tables import REDUCTIO_COLUMN, TWO_THREADS_COLUMN, Row, find_errors, format_measurement, format_table

ROOT = Path(__file__).resolve().parent.parent
SUITES = {path.stem: path for path in sorted((ROOT / "benches" / "suites").glob("*.py"))}


def parse_arguments() -> argparse.Namespace:
    """Parses the command-line arguments."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_argument = parser.add_argument
    add_argument("suites", nargs="*", metavar="SUITE", help=f"by default all of: {', '.join(SUITES)}")
    add_argument("--quick", action="store_true", help="only a few small cases")
    add_argument("--binary", type=Path, metavar="PATH", help="time this binary instead of building one")
    add_argument("--only", type=re.compile, default="", metavar="REGEX", help="only cases whose 'TABLE: CASE' matches")
    add_argument("--resume", type=Path, metavar="FILE", help="append results to FILE, and skip the cases already in it")
    add_argument("--one-thread", action="store_true", help="skip the runs on two threads")
    add_argument("--list", action="store_true", help="generate the inputs and list the cases without running them")
    add_argument(
        "--corpus", type=Path, default=ROOT.parent / "shared" / "corpus", metavar="DIR", help="public benchmark files"
    )
    arguments = parser.parse_args()
    if unknown_suites := set(arguments.suites) - set(SUITES):
        parser.error(f"unknown suite {min(unknown_suites)!r}: expected one of {', '.join(SUITES)}")
    return arguments


def build_binary() -> Path:
    """Builds the release binary and returns its path."""
    cargo_command = ["cargo", "build", "--release", "--bin", "reductio", "--message-format=json-render-diagnostics"]
    messages = subprocess.run(cargo_command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return Path(next(filter(None, (json.loads(message).get("executable") for message in messages))))


def describe_hardware() -> str:
    """Returns the CPU model, its widest SIMD extension, the core count and the operating system."""
    cpuinfo = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    model = re.search(r"model name\s*: (.*)", cpuinfo)
    simd_extensions = [name for flag, name in (("avx512f", "AVX-512"), ("avx2", "AVX2")) if flag in cpuinfo]
    return ", ".join(
        [model[1] if model else platform.machine(), *simd_extensions[:1], f"{os.cpu_count()} cores", platform.system()]
    )


def run_case(case: Case, timeout: float, *, two_threads: bool) -> dict[str, Measurement]:
    """Measures reductio and each available peer on `case`, sequentially."""
    runs = {REDUCTIO_COLUMN: measure_command(case.reductio_command, timeout)}
    if two_threads and case.reductio_command.is_search:
        runs[TWO_THREADS_COLUMN] = measure_command(case.reductio_command, timeout, thread_count=2)
    return runs | {name: measure_command(peer, timeout) for name, peer in case.peers.items() if peer.is_available()}


def load_finished_cases(log_path: Path | None) -> dict[str, dict[str, Measurement]]:
    """Loads the measurements that earlier runs appended to `log_path`, the `--resume` file."""
    entries = map(json.loads, log_path.read_text().splitlines()) if log_path and log_path.exists() else ()
    return {key: {name: Measurement(**run) for name, run in runs.items()} for key, runs in entries}


def main() -> int:
    """Runs the selected cases and prints each table when its last case finishes."""
    arguments = parse_arguments()
    # SystemExit runs the `finally` block in `run_process`, which kills the child process.
    signal.signal(signal.SIGTERM, lambda signal_number, _: sys.exit(128 + signal_number))
    input_directory = ROOT / "target" / "bench-inputs"
    input_directory.mkdir(parents=True, exist_ok=True)
    context = BenchmarkContext(
        (arguments.binary or build_binary()).resolve(), arguments.quick, arguments.corpus.resolve(), input_directory
    )
    cached_runs = load_finished_cases(arguments.resume)
    print(f"Measured on {describe_hardware()}.\n", flush=True)
    is_valid = True
    for suite in arguments.suites or SUITES:
        for table in runpy.run_path(str(SUITES[suite]))["generate_tables"](context):
            rows: list[Row] = []
            for case in table.cases:
                key = f"{table.title}: {case.name}"
                if not arguments.only.search(key):
                    continue
                if arguments.list:
                    print(key)
                    continue
                runs = cached_runs.get(key)
                if runs is None:
                    runs = run_case(case, table.timeout, two_threads=not arguments.one_thread)
                    print(
                        key,
                        *(f"{name} {format_measurement(run)}" for name, run in runs.items()),
                        sep=" | ",
                        file=sys.stderr,
                    )
                    if arguments.resume:
                        with arguments.resume.open("a") as log:
                            print(json.dumps([key, {name: asdict(run) for name, run in runs.items()}]), file=log)
                rows.append((case, runs))
                is_valid = is_valid and not any(find_errors(rows[-1]))
            if rows:
                print(format_table(table, rows), flush=True)
    return 0 if is_valid else 1


if __name__ == "__main__":
    sys.exit(main())
