"""A sweep's summary in words."""

from __future__ import annotations

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size

from treeai._core.diagnostics import counted
from treeai._scenarios.sweep.intervals import Estimate
from treeai._scenarios.sweep.summary import Summary


def headline(summary: Summary) -> str:
    seeds = summary.seeds
    fixed = "".join(f", {setting}" for setting in summary.design.fixed)
    which = f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}"
    return f"{summary.design.scenario}{fixed}: {counted(summary.rows, 'run')} on {which}"


def report(summary: Summary) -> Iterator[str]:
    """The lines of a sweep's summary: a table for each metric, then any warning and error."""
    yield f"{headline(summary)}, with 95% intervals"
    for name in summary.metrics:
        rows = [
            [label, *summary.numbers(name, estimate), _count(estimate, summary)]
            if estimate
            else [label, "none", "", ""]
            for label, estimate in zip(summary.labels, summary.estimates(name), strict=True)
        ]
        for setting, baseline, difference, verdict in summary.comparisons(name):
            remark = f"{verdict} {_count(difference, summary)}"
            rows.append([f"  {summary.versus(setting, baseline)}", *summary.numbers(name, difference, "+"), remark])
        yield f"\n{name}"
        yield from _aligned(rows)
    if summary.ignores_seeds:
        yield "\nwarning: every seed gave the same result, so the intervals say nothing. Does anything use chance?"
    if row := summary.first_error:
        yield f"\nerror: {summary.errors.total()} of the runs raised, and are left out. The first: {row.error}"


def _count(estimate: Estimate, summary: Summary) -> str:
    return "" if estimate.runs == len(summary.seeds) else f"({estimate.runs} of the seeds)"


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    labels, values, intervals, _ = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    for label, value, interval, remark in rows:
        padded = set_cell_size(label, labels)
        yield f"  {padded}  {value:>{values}}  {interval:{intervals}}  {remark}".rstrip()
