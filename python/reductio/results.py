"""Results, traces and comparisons. Each displays itself in a notebook."""

import html
import json
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property
from typing import Any, overload

from . import _native

_OPTIONAL_FIELDS = frozenset(
    ["title", "input", "encoding", "solution", "objective", "bound", "measure", "sense", "reason", "stats", "weighted"]
)


class Result:
    """The result of a search. Its attributes are the fields of the command's JSON; an absent field is `None`."""

    def __init__(self, solution: _native.Solution) -> None:
        self._solution = solution

    @cached_property
    def record(self) -> dict[str, Any]:
        """The JSON record, as a plain dictionary."""
        record: dict[str, Any] = json.loads(self._solution.to_json())
        return record

    @property
    def count(self) -> int | Decimal | None:
        """The number of solutions, or the weighted count. It is a lower bound unless `status` is "complete"."""
        if (text := self.record.get("count")) is None:
            return None
        # `int` refuses text of more than 4300 digits.
        return Decimal(text) if self.record.get("weighted") else int(Decimal(text))

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and name != "record" and (name in self.record or name in _OPTIONAL_FIELDS):
            return self.record.get(name)
        raise AttributeError(f"a result has no field {name!r}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.record]

    @overload
    def __getitem__(self, expression: _native.IntExpr) -> int: ...
    @overload
    def __getitem__(self, expression: Iterable[Any]) -> list[Any]: ...
    def __getitem__(self, expression: _native.IntExpr | Iterable[Any]) -> int | list[Any]:
        """The value of a model's variable or expression, or the values of a list of them."""
        if isinstance(expression, str) or not isinstance(expression, _native.IntExpr | Iterable):
            raise TypeError("a result is indexed by a model's variables; its fields are attributes")
        if not isinstance(expression, _native.IntExpr):
            return [self[item] for item in expression]
        if (value := self._solution.evaluate(expression)) is None:
            raise _native.UsageError("the expression is undefined in this solution")
        return bool(value) if isinstance(expression, _native.BoolExpr) else value

    def to_svg(self) -> str | None:
        """The picture of the solution, if the problem has one."""
        return self._solution.to_svg()

    _repr_svg_ = to_svg

    def __repr__(self) -> str:
        return self._solution.to_text().rstrip()


class Report:
    """A document with a text form, records, and a self-contained HTML page."""

    def __init__(self, text: str, json_lines: str, page: str) -> None:
        self._text = text
        self.records: list[dict[str, Any]] = [json.loads(line) for line in json_lines.split("\n") if line]
        """The events of a trace or the runs of a comparison, as plain dictionaries."""
        self.html = page
        """The HTML page."""

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script out of the notebook.
        return f'<iframe srcdoc="{html.escape(self.html)}" width="100%" height="720" style="border: 0"></iframe>'

    def __repr__(self) -> str:
        return self._text.rstrip()
