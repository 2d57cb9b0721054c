"""Formats measurements as Markdown."""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean

from harness import Case, Table
from measure import Measurement, normalize_answer

REDUCTIO_COLUMN = "reductio"
TWO_THREADS_COLUMN = "2 threads"

Row = tuple[Case, dict[str, Measurement]]
"""A case with its measurements by column: reductio, reductio on two threads, and each available peer."""


def find_errors(row: Row) -> Iterator[str]:
    """Yields a message for each failed run in `row`, and one if the answers differ."""
    case, runs = row
    yield from (f"{case.name}: {name} failed, {run.failure}" for name, run in runs.items() if run.failure)
    answers = {name: run.answer for name, run in runs.items() if run.answer is not None}
    if case.expected is not None:
        answers["expected"] = normalize_answer(case.expected)
    if len(set(answers.values())) > 1:
        yield f"{case.name}: the answers differ, {answers}"


def format_table(table: Table, rows: Sequence[Row]) -> str:
    """Formats `rows` as a Markdown table, followed by the summary, missing peers and errors."""
    columns = list(dict.fromkeys(name for _, runs in rows for name in runs))
    peers = [name for name in columns if name not in (REDUCTIO_COLUMN, TWO_THREADS_COLUMN)]
    header = ["Input", "Answer", *columns, *(f"{peer} ÷ ours" for peer in peers)]
    header += [f"Our {table.unit}/s"] if table.unit else []
    cell_rows = [header, ["---", "---"] + ["---:"] * (len(header) - 2)]
    for case, runs in rows:
        answer = next((run.answer for run in runs.values() if run.answer is not None), "")
        cells = [case.name, answer, *(format_measurement(runs[name]) if name in runs else "" for name in columns)]
        cells += [f"{compute_ratio(runs, [peer]):.2f}" if select_valid_runs(runs, [peer]) else "" for peer in peers]
        if table.unit:
            cells.append(
                f"{case.unit_count / runs[REDUCTIO_COLUMN].seconds:,.0f}"
                if case.unit_count and runs[REDUCTIO_COLUMN].answer
                else ""
            )
        cell_rows.append(cells)
    lines = [
        f"### {table.title} (limit {table.timeout:g} s)",
        "",
        *(f"| {' | '.join(cells)} |" for cells in cell_rows),
        "",
    ]
    lines += [f"- {line}" for line in format_summary(table, rows, columns, peers)]
    missing_peers = dict.fromkeys(peer for case, runs in rows for peer in case.peers if peer not in runs)
    lines += [f"- Absent: {', '.join(missing_peers)}."] if missing_peers else []
    lines += [f"- **{error}**" for row in rows for error in find_errors(row)]
    return "\n".join(lines) + "\n"


def format_summary(table: Table, rows: Sequence[Row], columns: list[str], peers: list[str]) -> Iterator[str]:
    """Yields a line for each column: the number of inputs solved, PAR-2, and the geometric mean of the ratios."""
    for name in columns:
        runs = [row[name] for _, row in rows if name in row]
        par2 = sum(2 * table.timeout if run.answer is None else run.seconds for run in runs) / len(runs)
        answered_count = sum(run.answer is not None for run in runs)
        line = f"{name}: {answered_count} of {len(runs)} answered, PAR-2 {format_duration(par2)}"
        mean = None if name == REDUCTIO_COLUMN else compute_mean_ratio(rows, [name])
        if mean is None:
            yield f"{line}."
        elif name == TWO_THREADS_COLUMN:
            yield f"{line}, speed-up {1 / mean:.2f}×."
        else:
            yield f"{line}, ratio **{mean:.2f}×**."
    if len(peers) > 1 and (mean := compute_mean_ratio(rows, peers)):
        yield f"The best peer on each input: ratio **{mean:.2f}×**."


def select_valid_runs(runs: dict[str, Measurement], column_names: list[str]) -> list[Measurement]:
    """Returns the runs in `column_names` that did not fail. Failed runs are excluded from ratios."""
    return [runs[name] for name in column_names if name in runs and not runs[name].failure]


def compute_ratio(runs: dict[str, Measurement], column_names: list[str]) -> float:
    """Returns the minimum time among `column_names`, divided by reductio's time."""
    return min(run.seconds for run in select_valid_runs(runs, column_names)) / runs[REDUCTIO_COLUMN].seconds


def compute_mean_ratio(rows: Sequence[Row], column_names: list[str]) -> float | None:
    """Returns the geometric mean of `compute_ratio` over the rows that have a valid run, or None."""
    ratios = [compute_ratio(runs, column_names) for _, runs in rows if select_valid_runs(runs, column_names)]
    return geometric_mean(ratios) if ratios else None


def format_measurement(run: Measurement) -> str:
    """Formats the time and peak memory of `run`."""
    if run.failure:
        return "failed"
    time = "no answer" if run.answer is None else format_duration(run.seconds)
    return time if run.peak_megabytes is None else f"{time}, {run.peak_megabytes:.0f} MB"


def format_duration(seconds: float) -> str:
    """Formats `seconds` with three significant digits and a unit."""
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
