"""`treeai tasks`."""

from __future__ import annotations

import textwrap
from itertools import groupby
from typing import Any

import click

from treeai._assets.listing import after_name, listing, parameter_text
from treeai._assets.loading.loader import vocabulary_of
from treeai._assets.workspace import Workspace
from treeai._core.diagnostics import asset_error, escaped, loose, normal, unknown
from treeai._tools.cli.options import json_option, workspace_options
from treeai._tools.cli.output import echo, print_json

_WIDTH = 110
_HEADINGS = {
    "node": "Built-in nodes",
    "control": "Control nodes",
    "capacity_policy": "Capacity policies",
    "spawn_strategy": "Spawn strategies",
}


@click.command("tasks")
@click.argument("names", nargs=-1)
@json_option
@workspace_options
def command(names: tuple[str, ...], as_json: bool, workspace: Workspace) -> None:
    """List the tasks, and all else that assets can use, with their parameters: those in NAMES, or all."""
    catalog, _ = vocabulary_of(workspace.sources())
    entries = listing(catalog)
    if names:
        entries = _named(entries, names)
    if as_json:
        print_json(entries)
        return
    for index, (role, group) in enumerate(groupby(entries, key=lambda entry: entry["role"])):
        if index:
            echo()
        echo(_HEADINGS.get(role, f"{role.title()}s"), bold=True)
        for entry in group:
            echo(f"  {escaped(entry['name'])}", nl=False, fg="cyan")
            echo(_details(entry))


def _named(entries: list[dict[str, Any]], names: tuple[str, ...]) -> list[dict[str, Any]]:
    known = {loose(entry["name"]): entry["name"] for entry in entries}
    wanted = {loose(normal(name)): name for name in names}
    for spelling, name in wanted.items():
        if spelling not in known:
            raise asset_error(unknown("name", name, known.values()))
    return [entry for entry in entries if loose(entry["name"]) in wanted]


def _details(entry: dict[str, Any]) -> str:
    lines = [after_name(entry), *_wrapped(entry["description"], 6, 6)]
    for parameter in entry["parameters"] if entry["role"] != "function" else ():
        lines += _wrapped(parameter_text(parameter), 8, 12)
    return "\n".join(lines)


def _wrapped(text: str, first: int, rest: int) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent=" " * first, subsequent_indent=" " * rest)
