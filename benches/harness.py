"""Types for defining suites: tables of cases, each with a reductio command and peer commands.

A suite is a file in `suites/` with a function `generate_tables(context: BenchmarkContext) -> Iterator[Table]`.
"""

import importlib.util
import inspect
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

AnswerParser = Callable[[str], object]
"""Parses standard output and returns the answer, or None if there is none. Answers are compared as strings."""


def parse_json_answer(output: str) -> object:
    """Parses reductio's `--json` output. Each record yields its count, else its objective, else its status."""
    results = [json.loads(line) for line in output.splitlines()]
    if not results or any(result["status"] == "unknown" for result in results):
        return None
    return " ".join(str(result.get("count", result.get("objective", result["status"]))) for result in results)


def parse_sat_answer(output: str) -> object:
    """Parses the `s` line of a SAT solver's output as `sat` or `unsat`."""
    lines = output.splitlines()
    if "s UNSATISFIABLE" in lines:
        return "unsat"
    return "sat" if "s SATISFIABLE" in lines else None


@dataclass(frozen=True)
class Command:
    """A program to time as a whole process. Exit codes 0, 10 and 20 are success."""

    arguments: Sequence[object]
    parse_answer: AnswerParser = parse_sat_answer
    stdin: Path | None = None
    is_search: bool = False
    """Whether this is a reductio search, which accepts `--threads` and `--timeout` and may exit with code 3."""
    modules: Sequence[str] = ()
    """The modules that a Python peer imports. If non-empty, the process reports its own elapsed time."""

    def is_available(self) -> bool:
        """Returns whether the program is on `PATH` and all `modules` are installed."""
        packages = (module.partition(".")[0] for module in self.modules)
        return bool(shutil.which(str(self.arguments[0]))) and all(map(importlib.util.find_spec, packages))


def build_python_peer(function: Callable[..., object], *arguments: object, modules: Sequence[str]) -> Command:
    """Returns a command that calls the top-level `function` in a new interpreter. Its return value is the answer.

    `modules` are imported before timing starts. `arguments` are serialized as JSON, with paths as strings.
    """
    launcher = Path(__file__).with_name("python_peer.py")
    call_json = json.dumps([inspect.getfile(function), function.__name__, arguments, modules], default=str)
    return Command([sys.executable, launcher, call_json], lambda output: json.loads(output)["answer"], modules=modules)


@dataclass(frozen=True)
class Case:
    """One benchmark input and its commands, printed as one table row."""

    name: str
    reductio_command: Command
    peers: Mapping[str, Command] = field(default_factory=dict)
    expected: object = None
    """The published answer, or None if it is unknown."""
    unit_count: float | None = None
    """The input size in `Table.unit`, used to compute reductio's throughput."""


@dataclass(frozen=True)
class Table:
    """Cases that share a `timeout` in seconds, and over which ratios are averaged."""

    title: str
    cases: Iterable[Case]
    timeout: float
    unit: str | None = None


@dataclass(frozen=True)
class BenchmarkContext:
    """The settings and input helpers that are passed to each suite."""

    binary: Path
    quick: bool
    """Whether to run only a few small cases."""
    corpus: Path
    input_directory: Path

    def build_search_command(
        self, *arguments: object, parse_answer: AnswerParser = parse_json_answer, json_output: bool = True
    ) -> Command:
        """Returns a reductio search command, which is timed on one thread and on two."""
        return Command([self.binary, *arguments, *(["--json"] if json_output else [])], parse_answer, is_search=True)

    def generate_input(self, name: str, write: Callable[[Path], object]) -> Path:
        """Returns the path of the cached input `name`, calling `write` to create it if it does not exist."""
        path = self.input_directory / name
        if not path.exists():
            temporary_path = path.with_name(f"partial-{name}")
            write(temporary_path)
            temporary_path.rename(path)
        return path

    def export_formula(self, name: str, *arguments: object) -> Path:
        """Returns the path of the cached input `name`, created by `reductio encode` with `arguments`."""
        command = [str(argument) for argument in (self.binary, "encode", *arguments, "-o")]
        return self.generate_input(name, lambda path: subprocess.run([*command, path], check=True))
