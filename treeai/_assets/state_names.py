"""The warning for an `in_state` that names no state, and so is false for ever."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from treeai._assets.entry import Entry
from treeai._core.names import unknown
from treeai._core.warning_codes import Code
from treeai._expressions.functions import in_state
from treeai._expressions.texts import naming_texts
from treeai._schema.catalog import Catalog
from treeai._states.definitions import StateTree


def warn_of_unknown_states(entries: Sequence[Entry], catalog: Catalog) -> None:
    if catalog.functions["in_state"].call is not in_state:
        return
    charts = [entry.asset.chart for entry in entries if isinstance(entry.asset, StateTree)]

    @cache
    def problem(name: str) -> str | None:
        if any(chart.named(name) for chart in charts):
            return None
        states = (state for chart in charts for state in chart.states[1:])
        return unknown("state", name, {state.path if "/" in name else state.state.name for state in states})

    for entry in entries:
        for item in (item for item, _, _ in entry.reader.mentions if "in_state" in item.text):
            for kind, name, _ in naming_texts(item.text, {"in_state": "state"}):
                if kind == "state" and name is not None and (message := problem(name)):
                    entry.reader.warn(Code.UNKNOWN_STATE, item.at, f"in_state is never true for the {message}")
