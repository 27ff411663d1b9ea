"""What ids stand for in one version of the assets, and what an edit has made of them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from treeai._assets.assets import Assets, library_of
from treeai._assets.scenarios.scenario import Scenario
from treeai._behavior.hosting.rows import INSIDE, WATCHED
from treeai._behavior.nodes.definitions import Node, Tree
from treeai._outline.pairing import Pairing, asset_id
from treeai._systems.tactics.definitions.commands import CommandDefinition
from treeai._trace.replay.definitions import chart_of


class Subject(NamedTuple):
    """A node, a state, a transition or an asset, in a designer's words. `tree` is the asset that it is part of."""

    kind: str
    name: str
    tree: str | None
    location: str


class Version:
    """The assets of one load. `number` counts the loads."""

    def __init__(self, assets: Assets, number: int) -> None:
        self.assets = assets
        self.number = number

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        found = {}
        for asset in library_of(self.assets).by_name.values():
            found[asset_id(asset.family, asset.name)] = Subject(asset.family, asset.name, None, str(asset.at))
            root = (
                asset.root if isinstance(asset, Tree) else asset.run if isinstance(asset, CommandDefinition) else None
            )
            found |= _rows(root) if root else ()
        return found

    def subject(self, id: str) -> Subject | None:
        """What an id stands for. No asset lists the py_trees behaviours in a node, so any may be there."""
        host, inside, path = id.partition(INSIDE)
        if id in self.subjects or not inside:
            return self.subjects.get(id)
        around = Subject("node", "", None, "") if host == WATCHED else self.subjects.get(host)
        return around and around._replace(name=unquote(path.rpartition("/")[2]))


class Edit:
    """The way from one version to a later one. The two are matched only once something is asked."""

    def __init__(self, before: Version, after: Version) -> None:
        self.before = before
        self.after = after

    @cached_property
    def _pairing(self) -> Pairing:
        return Pairing(self.before.assets, self.after.assets)

    @cached_property
    def ids(self) -> dict[str, str | None]:
        """What each id has become, which is None for what is gone."""
        pairing = self._pairing
        news = {pairing.new(id): id for id in self.after.subjects}
        return {id: news.get(pairing.old(id)) for id in self.before.subjects}

    def id(self, id: str) -> str | None:
        """As `ids`, and also for a py_trees behaviour, which goes with the node that hosts it."""
        host, inside, path = (id, "", "") if id in self.ids else id.partition(INSIDE)
        return (moved := self.ids.get(host)) and moved + inside + path

    @cached_property
    def actors(self) -> dict[str, str]:
        """The new id of each scenario's actor that has another, and is otherwise the same and in the same place."""
        ids: dict[str, str] = {}
        for old, new in self._pairing.new_of.items():
            if isinstance(old, Scenario) and len(old.actors) == len(new.actors):
                kept = {one.id for one in old.actors} & {one.id for one in new.actors}
                for was, now in zip(old.actors, new.actors, strict=True):
                    if (
                        kept.isdisjoint((was.id, now.id))
                        and was.written.plain() | {"id": now.id} == now.written.plain()
                    ):
                        ids[was.id] = now.id
        return ids

    @cached_property
    def keys(self) -> dict[tuple[str, str], str]:
        """The new name of each renamed key, by its old one and its tree's new name, or "shared"."""
        alignment = self._pairing.alignment
        return {
            (address[-1][1], alignment.new_address(address)[0][1] if address[1:] else "shared"): name
            for address, name in alignment.names.items()
            if address[-1][0] in ("key", "shared")
        }

    def call(self, call: str) -> str | None:
        """What a call's id has become."""
        ids = [self.ids.get(id) for id in call.split(">")]
        return None if None in ids else ">".join(map(str, ids))

    def name(self, family: str, name: str) -> str | None:
        """What an asset is now called."""
        id = self.ids.get(asset_id(family, name))
        return id and self.after.subjects[id].name


def _rows(root: Node) -> Iterator[tuple[str, Subject]]:
    for node in root.walk():
        yield node.id, Subject("node", node.title, root.asset, str(node.at))
    for state in chart.states if (chart := chart_of(root)) else ():
        yield state.id, Subject("state", state.title, root.asset, str(state.at))
        for one in state.transitions:
            goal = one.target.path if one.target else one.definition.finish or "stay"
            yield one.id, Subject("transition", f"{state.title} → {goal}", root.asset, str(one.at))
