"""The built-in problems. Python values are written in a file format that the problem's reader parses."""

import csv
import io
import json
import operator
import os
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self

from . import _native
from ._options import format_options


class Problem:
    """An instance of a built-in problem.

    `source` is a path, a built-in input such as "usa" or 8, or the Python values that the subclass describes.
    `options` are those of the command, with underscores: `at_most=2`, `from_="CA"`. `instance` selects one of several
    instances in a file, from 1.
    """

    name: ClassVar[str]
    """The problem's name on the command line."""

    _table_options: ClassVar[Mapping[str, object]] = {}
    """The options that fix the reading of the table that `_format_values` writes."""

    def __init__(self, source: Any, *, instance: int | None = None, **options: object) -> None:
        if isinstance(source, str | os.PathLike) or (hasattr(source, "__index__") and not isinstance(source, Iterable)):
            self._read(str(os.fspath(source) if isinstance(source, os.PathLike) else source), None, instance, options)
        else:
            self._read("values", self._format_values(source), instance, {**options, **self._table_options})

    @classmethod
    def from_text(cls, text: str, *, instance: int | None = None, **options: object) -> Self:
        """Read `text` as the content of a file."""
        problem = cls.__new__(cls)
        problem._read("text", text, instance, options)
        return problem

    def _format_values(self, values: Any) -> str:
        raise TypeError(f"{type(self).__name__} takes a path or a built-in input, not {type(values).__name__}")

    def _read(self, name: str, content: str | None, instance: int | None, options: Mapping[str, object]) -> None:
        self._instance = _native.read_instance(self.name, name, content, format_options(options), instance)
        for warning in self._instance.warnings:
            warnings.warn(warning, stacklevel=3)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._instance.name}>"


def _format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    output = io.StringIO()
    csv.writer(output, quoting=csv.QUOTE_NONNUMERIC).writerows([header, *rows])
    return output.getvalue()


def _format_clause(literals: Iterable[int]) -> str:
    numbers = [operator.index(literal) for literal in literals]
    if 0 in numbers:
        raise _native.InputError(f"the clause {numbers} has the literal 0; variables are numbered from 1")
    return " ".join(map(str, [*numbers, 0]))


class GraphProblem(Problem):
    """A problem on a NetworkX graph, a dictionary of neighbor lists, or edges `(u, v)` or `(u, v, weight)`.

    Solutions name each vertex by its `str`.
    """

    def _format_values(self, values: Any) -> str:
        if hasattr(values, "nodes") and hasattr(values, "edges"):
            vertices, edges = list(values.nodes), list(values.edges(data="weight"))
        elif isinstance(values, Mapping):
            vertices = list(values)
            edges = [
                (vertex, neighbor, neighbors[neighbor] if isinstance(neighbors, Mapping) else None)
                for vertex, neighbors in values.items()
                for neighbor in neighbors
            ]
        else:
            vertices, edges = [], list(values)
            if any(isinstance(edge, str) or len(edge) not in (2, 3) for edge in edges):
                raise TypeError("an edge is (u, v) or (u, v, weight)")
        names = {vertex: str(vertex) for vertex in [*vertices, *(end for edge in edges for end in edge[:2])]}
        if len(set(names.values())) < len(names):
            raise _native.InputError("two different vertices have the same str")
        links = [{"source": names[edge[0]], "target": names[edge[1]]} for edge in edges]
        for link, edge in zip(links, edges, strict=True):
            if len(edge) == 3 and edge[2] is not None:
                link["weight"] = str(edge[2])
        document: dict[str, object] = {"nodes": [{"id": name} for name in names.values()], "links": links}
        if hasattr(values, "is_directed") and values.is_directed():
            document["directed"] = True
        return json.dumps(document)


class Color(GraphProblem):
    """Graph coloring with the fewest colors, or with `colors`."""

    name = "color"


class Gold(GraphProblem):
    """Map coloring in red, white, blue and gold, with the least gold."""

    name = "gold"


class Hamilton(GraphProblem):
    """A Hamilton path, or with `cycle=True` a Hamilton cycle."""

    name = "hamilton"


class Paths(GraphProblem):
    """The simple paths, optionally `from_` one vertex `to` another."""

    name = "paths"


class LongestPath(GraphProblem):
    """The simple path of the greatest weight."""

    name = "longest-path"


class Sudoku(Problem):
    """A sudoku, from rows of integers with 0 or `None` for a blank, or from a string of 81 digits and dots."""

    name = "sudoku"

    def __init__(self, source: Any, *, instance: int | None = None, **options: object) -> None:
        if isinstance(source, str) and re.fullmatch(r"[0-9.]{81}", source):
            source = [[int(cell) for cell in row] for row in re.findall(".{9}", source.replace(".", "0"))]
        super().__init__(source, instance=instance, **options)

    def _format_values(self, values: Any) -> str:
        return "\n".join(" ".join(str(operator.index(cell)) if cell else "." for cell in row) for row in values)


class Tsp(Problem):
    """The shortest tour through points `(x, y)`, in a list or in a dictionary by name."""

    name = "tsp"
    _table_options: ClassVar = {"columns": ("name", "x", "y")}

    def _format_values(self, values: Any) -> str:
        points = values.items() if isinstance(values, Mapping) else enumerate(values)
        return _format_table(["name", "x", "y"], ([str(name), x, y] for name, (x, y) in points))

    @classmethod
    def from_matrix(cls, distances: Iterable[Iterable[float]], **options: Any) -> Self:
        """The shortest tour for a square matrix of `distances`. Cities are named by their index."""
        rows = [[str(index), *row] for index, row in enumerate(distances)]
        return cls.from_text(_format_table(["", *map(str, range(len(rows)))], rows), **options)


class Schedule(Problem):
    """The least makespan on identical `machines`, for job lengths in a list or in a dictionary by name."""

    name = "schedule"
    _table_options: ClassVar = {"columns": ("name", "length")}

    def _format_values(self, values: Any) -> str:
        jobs = values.items() if isinstance(values, Mapping) else enumerate(values)
        return _format_table(["name", "length"], ([str(name), length] for name, length in jobs))


class Cnf(Problem):
    """Satisfiability of clauses, each a list of DIMACS literals."""

    name = "cnf"

    def _format_values(self, values: Any) -> str:
        clauses = [list(clause) for clause in values]
        variable_count = max([getattr(values, "nv", 0), *(abs(literal) for clause in clauses for literal in clause)])
        return "\n".join([f"p cnf {variable_count} {len(clauses)}", *map(_format_clause, clauses)])


class Wcnf(Problem):
    """MaxSAT, from pairs `(weight, clause)`. The weight of a hard clause is `None`."""

    name = "wcnf"

    def _format_values(self, values: Any) -> str:
        return "\n".join(f"{'h' if weight is None else weight} {_format_clause(clause)}" for weight, clause in values)


class Boggle(Problem):
    """The words on a Boggle board, from its rows of letters."""

    name = "boggle"

    def _format_values(self, values: Any) -> str:
        return "/".join("".join(row) for row in values)


class Knight(Problem):
    """A knight's tour on a board of `(rows, columns)`."""

    name = "knight"

    def __init__(self, source: Any, **options: Any) -> None:
        super().__init__("x".join(map(str, source)) if isinstance(source, tuple) else source, **options)


class Queens(Problem):
    """N queens, no two of which attack each other."""

    name = "queens"


class Rooks(Problem):
    """N rooks: the permutations."""

    name = "rooks"


class Digits(Problem):
    """The strings of N digits."""

    name = "digits"


class Subsets(Problem):
    """The subsets of N elements."""

    name = "subsets"


class Walks(Problem):
    """The self-avoiding walks of N steps."""

    name = "walks"


class Opb(Problem):
    """A pseudo-Boolean problem in an OPB file."""

    name = "opb"


class FlatZinc(Problem):
    """A FlatZinc file."""

    name = "flatzinc"


class MiniZinc(Problem):
    """A MiniZinc model with its `data` files, compiled by the `minizinc` on the path."""

    name = "minizinc"
