"""Keyword arguments as the option text that the extension module parses."""

from collections.abc import Mapping


def format_options(options: Mapping[str, object]) -> list[tuple[str, str]]:
    """Convert `options` to pairs of name and text.

    `None` is omitted, a list repeats the option, a dictionary repeats it as KEY=VALUE, and a tuple is joined by
    commas. A trailing underscore, as in `from_`, is removed.
    """
    pairs = []
    for name, value in options.items():
        if isinstance(value, Mapping):
            value = [f"{key}={item}" for key, item in value.items()]
        for item in value if isinstance(value, list) else [] if value is None else [value]:
            pairs.append((name.removesuffix("_"), _format_value(item)))
    return pairs


def _format_value(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
