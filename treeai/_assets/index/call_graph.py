"""Which trees one actor may be running at once, and so which states an `in_state` or an expectation can mean."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from treeai._assets.loading.entry import Entry
from treeai._behavior.nodes.definitions import Tree
from treeai._core.reachability import reachable
from treeai._language.schema.references import Asset


class Company:
    """The calls between trees. A subtree whose name is computed may call any tree."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.trees: set[Asset] = {entry.asset for entry in entries if isinstance(entry.asset, Tree)}
        self._callees: dict[Asset, set[Asset]] = {}
        self._callers: dict[Asset, set[Asset]] = {}
        self._known: dict[Asset, set[Asset]] = {}
        for entry in entries:
            if entry.asset:
                nodes = entry.reader.nodes
                is_open = any(node.computes_callee for node in nodes)
                self._callees[entry.asset] = self.trees if is_open else {n.callee for n in nodes if n.callee}
        for caller, callees in self._callees.items():
            for callee in callees:
                self._callers.setdefault(callee, set()).add(caller)
        # An order runs beside whatever brain its unit has.
        self._in_orders = self._below(asset for asset in self._callees if asset not in self.trees)

    def of_brains(self, brains: Iterable[Asset]) -> set[Asset]:
        """The trees that an actor with one of those brains may be running."""
        return self._below(brains) | self._in_orders

    def of(self, asset: Asset) -> set[Asset]:
        """The trees that may be running in the actor for which an asset's expressions are evaluated."""
        if asset not in self.trees or asset in self._in_orders:
            return self.trees
        if asset not in self._known:
            self._known[asset] = self.of_brains(reachable([asset], lambda one: self._callers.get(one, ())))
        return self._known[asset]

    def _below(self, tops: Iterable[Asset]) -> set[Asset]:
        return reachable(tops, lambda one: self._callees.get(one, ())) & self.trees
