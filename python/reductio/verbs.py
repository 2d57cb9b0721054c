"""The verbs.

The search options are `engine`, `timeout` (seconds), `threads`, `seed`, `max_memory` (bytes), `encoding`, `amo`,
`card`, `break_symmetry`, and the engines' own, such as `learning=False`.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import overload

from . import _native
from ._options import format_options
from .problems import Problem
from .results import Report, Result

AnyProblem = Problem | _native.ConstraintModel

_FORMATS_BY_EXTENSION = {".cnf": "cnf", ".dimacs": "cnf", ".wcnf": "wcnf", ".opb": "opb"}


def _get_instance(problem: AnyProblem) -> _native.Instance:
    if not isinstance(problem, AnyProblem):
        raise TypeError(f"expected a ConstraintModel or a Problem, found {type(problem).__name__}")
    return problem._instance


def solve(problem: AnyProblem, **options: object) -> Result:
    """Find a solution or prove that none exists. With an objective, prove the optimum.

    At the timeout, `status` is "unknown", with the best solution and bound so far.
    """
    return Result(_get_instance(problem).search(False, None, format_options(options)))


def count(problem: AnyProblem, *, limit: int | None = None, **options: object) -> Result:
    """Count the solutions exactly, up to `limit`. With an objective, count the optimal ones."""
    return Result(_get_instance(problem).search(True, limit, format_options(options)))


def solutions(problem: AnyProblem, *, limit: int | None = None, **options: object) -> Iterator[Result]:
    """Iterate lazily over the solutions, each once. With an objective, over the optimal ones.

    The iterator raises `TimeoutError` if the timeout expires before the list is complete.
    """
    return map(Result, _get_instance(problem).list(limit, format_options(options)))


@overload
def export(problem: AnyProblem, path: None = None, *, format: str | None = None, **options: object) -> str: ...
@overload
def export(
    problem: AnyProblem, path: str | os.PathLike[str], *, format: str | None = None, **options: object
) -> None: ...
def export(
    problem: AnyProblem, path: str | os.PathLike[str] | None = None, *, format: str | None = None, **options: object
) -> str | None:
    """Return the formula in the `format` "cnf", "wcnf" or "opb", or write it to `path` in its extension's format."""
    if path is None:
        return _get_instance(problem).export(format or "cnf", format_options(options))
    path_format = _FORMATS_BY_EXTENSION.get(Path(path).suffix.lower())
    if path_format is None or format not in (None, path_format):
        raise _native.UsageError(f"{path}: expected the format's extension, one of {', '.join(_FORMATS_BY_EXTENSION)}")
    Path(path).write_bytes(export(problem, None, format=path_format, **options).encode())
    return None


def explain(problem: AnyProblem, **options: object) -> list[str] | None:
    """Name a minimal unsatisfiable subset (MUS) of the constraints, or return `None` if there is a solution."""
    return _get_instance(problem).explain(format_options(options))


def trace(problem: AnyProblem, *, engine: str = "backtrack", max_steps: int = 5000, **options: object) -> Report:
    """Record the search of "backtrack", "dpll", "cdcl", "cadical" or "walksat", step by step."""
    if engine not in ("backtrack", "dpll", "cdcl", "cadical", "walksat"):
        raise _native.UsageError(f"engine {engine} cannot be traced")
    return Report(*_get_instance(problem).trace(max_steps, format_options({"engine": engine, **options})))


def compare(
    problem: AnyProblem | type[Problem],
    inputs: str | Iterable[object] = (),
    *,
    engines: Iterable[str] | Mapping[str, Mapping[str, object]] = ("backtrack", "dpll", "cdcl"),
    count: bool = False,
    timeout: float | None = None,
    seeds: Iterable[int] = (0,),
    **options: object,
) -> Report:
    """Run several engines, on one thread each, on one instance or on the `inputs` of a problem class.

    An input may contain ranges, as in "4..12". `engines` lists names, or maps labels to search options. `options` are
    the problem's.
    """
    named = engines if isinstance(engines, Mapping) else {engine: {"engine": engine} for engine in engines}
    solvers = [(label, format_options({"threads": 1, **settings})) for label, settings in named.items()]
    names = [inputs] if isinstance(inputs, str) else [str(name) for name in inputs]
    if isinstance(problem, type) != bool(names) or (options and not names):
        raise TypeError("compare takes a problem class with inputs and options, or an instance without them")
    subject = (problem.name, names, format_options(options)) if isinstance(problem, type) else _get_instance(problem)
    limits = format_options({"timeout": timeout})
    json_lines, text, page = _native.run_comparison(subject, solvers, count, list(seeds), limits)
    return Report(text, json_lines, page)
