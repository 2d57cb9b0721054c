"""Times one command."""

import contextlib
import hashlib
import json
import os
import shutil
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path

from harness import Command

# Short runs are noisy, so they are repeated within these bounds and the median is reported.
REPEAT_SECONDS = 0.5
MAX_REPEATS = 9
# Delay between the timeout and SIGKILL for a process that enforces its own timeout.
GRACE_SECONDS = 5.0
# Longer answers, such as the solutions of a puzzle list, are compared by their hash.
MAX_ANSWER_LENGTH = 48


@dataclass(frozen=True)
class Measurement:
    """The result of one command. If `answer` is None, `seconds` is the timeout."""

    seconds: float
    answer: str | None = None
    peak_megabytes: float | None = None
    failure: str | None = None


def normalize_answer(answer: object) -> str:
    """Returns `answer` as a string for comparison and display, hashed if it is long or has several lines."""
    text = str(answer).strip()
    if len(text) <= MAX_ANSWER_LENGTH and "\n" not in text:
        return text
    return f"#{hashlib.sha256(text.encode()).hexdigest()[:12]}"


def measure_command(command: Command, timeout: float, thread_count: int = 1) -> Measurement:
    """Runs `command` once to measure memory and, if it took at most `REPEAT_SECONDS`, again to measure time."""
    first_run = run_once(command, timeout, thread_count, measure_memory=True)
    if first_run.answer is None or first_run.seconds > REPEAT_SECONDS:
        return first_run
    repeat_count = 1 if command.modules else min(MAX_REPEATS, int(REPEAT_SECONDS / first_run.seconds))
    times = [run_once(command, timeout, thread_count, measure_memory=False).seconds for _ in range(repeat_count)]
    return replace(first_run, seconds=statistics.median(times))


def run_once(command: Command, timeout: float, thread_count: int, *, measure_memory: bool) -> Measurement:
    """Runs `command` once. Records peak memory if `measure_memory` is set and GNU time is installed."""
    arguments = [str(argument) for argument in command.arguments]
    if command.is_search:
        arguments += ["--threads", str(thread_count), "--timeout", str(timeout)]
    if command.modules:
        arguments.append(str(timeout))
    kill_timeout = timeout + (GRACE_SECONDS if command.is_search or command.modules else 0)
    with tempfile.TemporaryDirectory() as directory_name:
        output_directory = Path(directory_name)
        # The peak RSS of a direct child would be at least that of this interpreter, so GNU time spawns it.
        if measure_memory and shutil.which("time"):
            arguments = ["time", "-f", "%M", "-o", str(output_directory / "peak"), *arguments]
        exit_code, seconds = run_process(arguments, command.stdin, output_directory, kill_timeout)
        time_output = (output_directory / "peak").read_text().split() if (output_directory / "peak").exists() else []
        megabytes = int(time_output[-1]) / 1024 if time_output else None
        if seconds >= kill_timeout or exit_code in (-signal.SIGALRM, 128 + signal.SIGALRM):
            return Measurement(timeout, None, megabytes)
        if exit_code not in (0, 10, 20) and not (command.is_search and exit_code == 3):
            last_error_line = (output_directory / "stderr").read_text(errors="replace").strip().rpartition("\n")[2]
            return Measurement(timeout, None, megabytes, f"exit {exit_code}: {last_error_line}")
        output = (output_directory / "stdout").read_text(errors="replace")
    if command.modules:
        seconds = json.loads(output)["seconds"]
    answer = command.parse_answer(output)
    if answer is None:
        return Measurement(timeout, None, megabytes)
    return Measurement(seconds, normalize_answer(answer), megabytes)


def run_process(
    arguments: list[str], stdin: Path | None, output_directory: Path, kill_timeout: float
) -> tuple[int, float]:
    """Runs a process with its output in `output_directory`, and returns its exit code and wall-clock time."""
    with (
        open(stdin or os.devnull, "rb") as stdin_file,
        open(output_directory / "stdout", "wb") as stdout,
        open(output_directory / "stderr", "wb") as stderr,
    ):
        start = time.perf_counter()
        child = subprocess.Popen(
            arguments, stdin=stdin_file, stdout=stdout, stderr=stderr, cwd=output_directory, start_new_session=True
        )

    def kill_process_group() -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)

    # `Popen.wait` with a timeout polls, which would add milliseconds.
    timer = threading.Timer(kill_timeout, kill_process_group)
    timer.start()
    try:
        return child.wait(), time.perf_counter() - start
    finally:
        timer.cancel()
        kill_process_group()
