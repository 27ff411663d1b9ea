"""The checks that need all the assets at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from graphlib import CycleError, TopologicalSorter
from operator import attrgetter
from typing import Any

from treeai._assets.checks.keys import warn_of_keys
from treeai._assets.checks.misspelled_labels import near_misses
from treeai._assets.loading.entry import Entry
from treeai._assets.renames import warn_of_typos
from treeai._assets.scenarios.scenario import Scenario
from treeai._assets.systems import SYSTEMS
from treeai._behavior.nodes.checks import check_instant, warn_of_dead_branches
from treeai._behavior.nodes.definitions import Node, Tree
from treeai._behavior.nodes.reading import MODIFIERS, misfit
from treeai._core.actors import matches
from treeai._core.diagnostics import DEEPEST, MOST_NODES, Code, Diagnostic, closest, normal, unknown
from treeai._core.reachability import reachable
from treeai._language.expressions.functions import in_state
from treeai._language.expressions.texts import naming_texts
from treeai._language.schema.catalog import Catalog, Extension
from treeai._language.schema.reader import Reader
from treeai._language.schema.references import Asset
from treeai._language.yaml.items import Item
from treeai._language.yaml.vocabulary import key_advice, node_advice, our_word
from treeai._systems.senses.definitions import LEVEL, Senses
from treeai._systems.senses.levels import warn_of_unknown_levels
from treeai._systems.states.definitions import StateTree

_MOST_CYCLES = 10


def check_together(entries: list[Entry], catalog: Catalog, lost: set[tuple[str, str]]) -> list[Diagnostic]:
    """Check the assets against each other. Most problems go to their asset's reader, and the rest are returned.

    `lost` has the families and names of assets with bad syntax.
    """
    _check_calls(entries)
    _check_unknown_tasks(entries, catalog, lost)
    for entry in entries:
        for check in entry.reader.later:
            check()
        for node in entry.reader.nodes:
            check_instant(node.services, "a service", entry.reader)
            check_instant(node.on_exit, "a node under 'on_exit'", entry.reader)
    if lost or any(entry.reader.errors for entry in entries):
        sound = [entry for entry in entries if not entry.reader.errors]
    else:
        sound = entries
    for entry in sound:
        warn_of_dead_branches(entry.reader)
    warn_of_keys(sound, entries)
    if sound is not entries:
        return []  # a broken asset may be the one that maps an intent or emits a tag
    _warn_of_idle_mocks(entries)
    warn_of_unknown_states(entries, catalog)
    _warn_of_senses(entries)
    _check_pool_names(entries, catalog)
    warn_of_typos({entry.asset: entry.reader for entry in entries if entry.asset})
    assets = [entry.asset for entry in entries if entry.asset]
    nodes = [node for entry in entries for node in entry.reader.nodes]
    typos = near_misses([entry.labels for entry in entries], catalog)
    return [*(found for system in SYSTEMS for found in system.check(assets, nodes)), *typos]


def _check_calls(entries: list[Entry]) -> None:
    """Refuse subtrees that form a cycle, or that pass the limits once they are expanded."""
    calls = [(entry, node, tree) for entry in entries for node in entry.reader.nodes if (tree := node.callee)]
    edges = {(entry.asset, tree): node for entry, node, tree in reversed(calls) if entry.asset}
    readers = {entry.asset: entry.reader for entry in entries}
    involved = {asset for edge in edges for asset in edge}
    for cycles in range(_MOST_CYCLES):
        graph: TopologicalSorter[Any] = TopologicalSorter({asset: () for asset in readers if asset in involved})
        for caller, called in edges:
            graph.add(called, caller)
        try:
            callers_first = list(graph.static_order())
        except CycleError as error:
            cycle = error.args[1]
            names = " -> ".join(tree.name for tree in cycle)
            readers[cycle[-2]].error(edges.pop((cycle[-2], cycle[-1])).at, f"these subtrees form a cycle: {names}")
        else:
            if not cycles:
                _check_expanded_sizes(callers_first[::-1], readers)
            return


def _check_expanded_sizes(callees_first: list[Any], readers: dict[Asset | None, Reader]) -> None:
    sizes: dict[Node, tuple[int, int]] = {}  # how many nodes, and how many levels
    for asset in callees_first:
        root = asset.root if isinstance(asset, Tree) else asset.run
        for node in reversed(list(root.walk()) if root else []):
            tree = node.callee
            below = [sizes.get(part, (0, 0)) for part in (*node.below, *([tree.root] if tree else []))]
            sizes[node] = (1 + sum(count for count, _ in below), 1 + max((depth for _, depth in below), default=0))
        count, depth = sizes.get(root, (0, 0))
        if count > MOST_NODES or depth > DEEPEST:
            limit = (
                f"large: the limit is {MOST_NODES:,} nodes"
                if depth <= DEEPEST
                else f"deep: the limit is {DEEPEST} levels"
            )
            readers[asset].error(asset.at, f"once its subtrees are expanded, '{asset.name}' is too {limit}")
            return


def _check_unknown_tasks(entries: list[Entry], catalog: Catalog, lost: set[tuple[str, str]]) -> None:
    """Refuse a task that is not registered, unless each scenario that reaches it mocks it, and one does."""
    unknowns = [(entry, node) for entry in entries for node in entry.reader.nodes if node.kind and not node.extension]
    if not unknowns:
        return
    run_by = _scenarios_reaching(entries, attrgetter("runs_with"))
    reached_by = _scenarios_reaching(entries, attrgetter("uses"))
    runners: dict[Item, dict[Entry, None]] = {}  # a base's node also runs in the variants that keep it
    for entry, node in unknowns:
        runners.setdefault(node.written, {}).update(dict.fromkeys(run_by.get(entry, ())))
    trees = {entry.asset.name for entry in entries if isinstance(entry.asset, Tree)}
    messages: dict[tuple[str, Asset | None], str] = {}
    for entry, node in unknowns:
        scenarios = run_by.get(entry) or list(runners[node.written]) or reached_by.get(entry, [])
        mocked = [_mock_names(scenario) for scenario in scenarios]
        is_mocked = bool(mocked) and all(node.kind in names for names in mocked)
        if not lost.isdisjoint([("task", node.kind), ("mock", node.kind)]):
            continue
        if built_in := catalog.built_ins.get(("node", node.kind)):
            _report_misfit(node, built_in, is_mocked, entry.reader)
        if built_in or is_mocked:
            continue
        if (node.kind, entry.asset) not in messages:
            lacking = [s.reader.asset for s, names in zip(scenarios, mocked, strict=True) if node.kind not in names]
            advice = f"The scenario '{lacking[0]}' runs it without a mock" if 0 < len(lacking) < len(mocked) else ""
            options = [*catalog.extensions["node"], *(name for names in mocked for name in names)]
            if not scenarios and any(node.kind in _mock_names(other) for other in entries):
                advice = f"A scenario mocks it, but none runs '{entry.reader.asset}'"
            if node.kind in trees:
                advice = advice or f"To run that tree, write 'subtree: {node.kind}'"
            known = list(entry.reader.scope.suggestions.among(options))
            messages[node.kind, entry.asset] = _unknown_task(node.kind, known, advice)
        entry.reader.error(node.at, messages[node.kind, entry.asset])


def _report_misfit(node: Node, built_in: Extension, is_mocked: bool, reader: Reader) -> None:
    """Report a node that has a built-in's name and other parameters. Under a mock, it may be the game's own task."""
    problem = misfit(built_in, node.written.get(node.kind) or Item(None, node.at), reader)
    message = f"this does not fit the built-in '{node.kind}'"
    if is_mocked:
        reader.warn(Code.MOCK_ONLY, node.at, f"{message}, so only a mock can run it: {problem}")
    else:
        reader.error(node.at, f"{message}: {problem}")


def _scenarios_reaching(entries: list[Entry], uses: Callable[[Entry], list[Asset]]) -> dict[Entry, list[Entry]]:
    scenarios = [entry for entry in entries if entry.reader.document.get(Scenario.kind) and _mock_names(entry)]
    if not scenarios:
        return {}
    by_asset = {entry.asset: entry for entry in entries}
    used = {entry: [by_asset[asset] for asset in uses(entry) if asset in by_asset] for entry in entries}
    reached_by: dict[Entry, list[Entry]] = {}
    for scenario in (entry for entry in entries if entry.reader.document.get(Scenario.kind)):
        for entry in reachable(used[scenario], used.__getitem__):
            reached_by.setdefault(entry, []).append(scenario)
    return reached_by


def _mock_names(scenario: Entry) -> dict[str, Any]:
    return scenario.reader.document.entries("mocks")


def _warn_of_idle_mocks(entries: list[Entry]) -> None:
    """Warn of mocks that nothing uses. Under a misspelled one, the real task would run unnoticed."""
    used = {node.kind for entry in entries for node in entry.reader.nodes}
    for scenario in (entry for entry in entries if isinstance(entry.asset, Scenario)):
        for name, mock in _mock_names(scenario).items():
            if name not in used:
                guess = f". Did you mean '{match}'?" if (match := closest(name, used)) else ""
                scenario.reader.warn(
                    Code.UNUSED_MOCK, mock.key_at, f"no tree or command uses the mocked task '{name}'{guess}"
                )


def _warn_of_senses(entries: list[Entry]) -> None:
    """Warn of a level that no senses define, and refuse a swap to senses that do not exist."""
    senses = {entry.asset.name: entry.asset for entry in entries if isinstance(entry.asset, Senses)}
    read = {label.name for entry in entries for label in entry.labels.by_role["read"] if label.kind == "event"}
    if not (senses or any(matches(name, LEVEL) for name in read)):
        return
    levels = [name for one in senses.values() for name in one.levels]
    sent = (label.name for entry in entries for label in entry.labels.by_role["written"] if label.kind == "event")
    by_hand = [name[len(LEVEL) + 1 :] for name in sent if matches(name, LEVEL)]
    for entry in entries:
        warn_of_unknown_levels(entry.levels, [*levels, *by_hand], entry.reader)
        for key, item in entry.reader.scope.written if senses else ():
            is_name = key == "self.senses" and isinstance(item.value, str) and not item.is_expression
            if is_name and item.text not in senses:
                entry.reader.error(item.at, unknown(Senses.family, item.text, senses))


def _check_pool_names(entries: list[Entry], catalog: Catalog) -> None:
    """Refuse `room('x')` and `holders('x')` for a pool that does not exist."""
    functions = {name: "pool" for name in ("room", "holders") if not catalog.own("function", name)}
    pools = {entry.asset.name for entry in entries if entry.asset and entry.asset.family == "pool"}
    for entry in entries:
        for item in (item for item, _, _ in entry.reader.mentions if "room" in item.text or "holders" in item.text):
            for kind, name, _ in naming_texts(item.text, functions):
                if kind == "pool" and name is not None and normal(name) not in pools:
                    entry.reader.error(item.at, unknown("pool", name, pools))


def _unknown_task(name: str, options: list[str], advice: str) -> str:
    first, *rest = name.split() or [""]
    if rest[:1] == ["-"]:
        advice = advice or f"The '-' after '{first}' has the wrong indentation: line it up with the one above"
    if rest and first in options:
        advice = advice or key_advice(name, options) or f"Is a '-' or a ':' missing after '{first}'?"
    if modifier := our_word(name, MODIFIERS):
        advice = advice or key_advice(name, options) or f"Write '{modifier}' as a key of the node itself"
    advice = advice or key_advice(name, options) or node_advice(name)
    if name in ("child", "node"):
        advice = advice or "A modifier wraps no child. Write the node's kind beside it"
    if not advice and not closest(name, options):
        advice = "Register it in a plugin, declare it in a 'task' asset, or mock it in a scenario"
    return unknown("task" if name[:1].isupper() or not name.isascii() else "node", name, options, advice)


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
