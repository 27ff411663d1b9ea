"""A stopwatch's tallies as tables: in plain data, which docs/reference/python-rules.md describes, and in text."""

from __future__ import annotations

import ast
import os
import textwrap
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from treeai._core.diagnostics import Location, counted, escaped
from treeai._language.yaml.files import shown
from treeai._trace.profiling.stopwatch import Overhead, Stopwatch, Tally
from treeai._world.call_subjects import LISTENERS, Subject

Data = dict[str, Any]

TABLES = {"spots": "Slowest spots", "trees": "Trees", "nodes": "Nodes", "tasks": "Tasks", "plans": "Plans"}
DISTORTION = (
    "Profiling slows a tick, and its estimated cost is taken off these times. Python still looks up to twice as "
    "slow as it is, beside NumPy or waiting, and far slower on a busy machine. Trees are interpreted while they are "
    "profiled, so stepping through them takes far longer than in your game, and is left out of the tables."
)
_OWN_CODE = f"{Path(__file__).parents[2]}{os.sep}_"
_MOST_ROWS = 8
_WIDEST = 48


def summary(stopwatch: Stopwatch, overhead: Overhead) -> Data:
    """Each second is in one spot, and in at most one node or plan: the innermost."""
    tables: dict[str, dict[Any, Data]] = {name: {} for name in TABLES}
    apart = {"stepping": 0.0, "listeners": 0.0}
    place = cache(_place)

    def add(table: str, subject: Subject, seconds: float, calls: int | None = None, **more: Any) -> None:
        row = {"kind": subject.kind, "name": subject.name, "location": place(subject.at), **more}
        key = subject.name if table == "tasks" else (subject.at, *row.values())  # a task is at its slowest method
        row = tables[table].setdefault(key, row | {"seconds": 0.0, "calls": None})
        row["seconds"] += seconds
        row["calls"] = row["calls"] if calls is None else (row["calls"] or 0) + calls

    for tally in sorted(stopwatch.root.walk(), key=lambda tally: (not tally.subject.is_python, -tally.seconds)):
        seconds = overhead.taken_off(tally)
        subject = tally.subject
        if subject is LISTENERS or subject.kind in ("node", "stepping"):
            apart["listeners" if subject is LISTENERS else "stepping"] += seconds
            continue
        chain = [one.subject for one in tally.outward()]
        owner = next((one for one in chain if one.kind in ("node", "plan")), None)
        within = (owner.tree or f"plan:{owner.name}") if owner and owner is not subject else None
        calls = tally.calls if subject.is_python or subject.kind == "expression" else None
        add("spots", subject, seconds, calls, within=within, used_at=place(_used_at(tally)))
        if owner and owner.kind == "plan":
            add("plans", owner, seconds)
        elif owner:
            add("nodes", owner, seconds, within=owner.tree)
            family, _, name = owner.tree.partition(":")
            add("trees", Subject(family, name, _root_of(owner, chain).at), seconds)
        if task := next((one for one in chain[: chain.index(owner) if owner else None] if one.kind == "task"), None):
            add("tasks", task, seconds, tally.calls if task is subject and task.is_python else 0)
    rows = {name: sorted(table.values(), key=lambda row: -row["seconds"]) for name, table in tables.items()}
    total = sum(row["seconds"] for row in rows["spots"])
    extra = apart | {"collecting": stopwatch.collecting}
    return {"ticks": stopwatch.ticks, "seconds": total, **extra, **rows, "distortion": DISTORTION}


def _root_of(node: Subject, chain: list[Subject]) -> Subject:
    return [one for one in chain if one.tree == node.tree][-1]


def _used_at(tally: Tally) -> Location | None:
    """The line of an asset that led to some Python."""
    subject = tally.subject
    user = next((one.subject for one in tally.outward() if not one.subject.is_python), subject)
    if user is subject:
        return None
    calling = (rule for rule in user.rules if subject.name in _names_in(rule.tree))
    return next((rule.location for rule in calling), user.at)


def _names_in(tree: ast.expr) -> set[str]:
    return {part.id for part in ast.walk(tree) if isinstance(part, ast.Name)}


def _place(at: Location | None) -> str | None:
    """None for treeai's own Python, which is nothing that a user can change."""
    if at is None or not at.line or at.file.startswith(_OWN_CODE):
        return None
    return str(at._replace(file=shown(Path(at.file))) if Path(at.file).is_absolute() else at)


def text(profile: Data) -> str:
    ticks = profile["ticks"]
    if not ticks:
        return "No tick has been profiled."
    total, stepping, collecting = (_ms(profile[key], ticks) for key in ("seconds", "stepping", "collecting"))
    lines = [
        f"Profile of {counted(ticks, 'tick')}: the tables account for {total} ms a tick.",
        f"Beside that, {stepping} ms of stepping through trees and {collecting} ms of collecting garbage.",
    ]
    for name, title in TABLES.items():
        if profile[name]:
            lines += ["", *_table(title, profile[name], profile)]
    return "\n".join([*lines, "", textwrap.fill(profile["distortion"], 116)])


def _table(title: str, rows: list[Data], profile: Data) -> Iterator[str]:
    cells = [["ms a tick", "share", "calls", title, ""], *(_cells(row, profile) for row in rows[:_MOST_ROWS])]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for *numbers, name, where in cells:
        aligned = (number.rjust(width) for number, width in zip(numbers, widths, strict=False))
        yield "  ".join([*aligned, name.ljust(widths[3]), where]).rstrip()
    if len(rows) > _MOST_ROWS:
        yield f"{'':{sum(widths[:3]) + 6}}and {len(rows) - _MOST_ROWS} more"


def _cells(row: Data, profile: Data) -> list[str]:
    name = escaped(" ".join((row["name"] if row["kind"] == "node" else f"{row['kind']} {row['name']}").split()))
    used_at = row.get("used_at") and f"from {row['used_at']}"
    within = row.get("within") and f"in {row['within'].replace(':', ' ', 1)}"
    return [
        _ms(row["seconds"], profile["ticks"]),
        f"{row['seconds'] / (profile['seconds'] or 1):.0%}",
        "" if row["calls"] is None else f"{row['calls']:,}",
        name if len(name) <= _WIDEST else f"{name[: _WIDEST - 3]}...",
        escaped(", ".join(filter(None, (row["location"], used_at, within)))),
    ]


def _ms(seconds: float, ticks: int) -> str:
    return f"{1000 * seconds / ticks:.3f}"
