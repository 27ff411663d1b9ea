"""Putting edited assets into a running world. A restore into a patch does this too, after it has restored the old."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any

from treeai._assets.assets import Assets, library_of
from treeai._assets.loading.stored import needed_for
from treeai._core.actors import Actor
from treeai._core.diagnostics import asset_error
from treeai._core.reachability import reachable
from treeai._core.runtime import Losses
from treeai._language.schema.references import Asset, AssetTable
from treeai._outline.alignment import definitions
from treeai._outline.pairing import Pairing
from treeai._world.systems import Systems


def prepare_reload(systems: Systems, patch: AssetPatch) -> Callable[[], list[Actor]]:
    """Do all that can fail. Returns the function that makes the switch, and gives the actors that lost something."""
    with systems.engine.replacing_programs(patch) as shared_keys:
        reloads = [shared_keys, *(system.prepare_reload(patch) for system in systems.all)]

    def switch() -> list[Actor]:
        systems.runtime.provide(AssetTable, patch.assets)  # first, since an exit may spawn an actor or swap a brain
        systems.runtime.ignored = patch.assets.ignored
        for reload in reloads:
            reload.stop()
        for reload in reloads:
            reload.apply()
        for action in patch.actions:
            action()
        affected = (*patch.restarted, *patch.losses.affected)
        return [actor for actor in dict.fromkeys(affected) if not actor.removed]

    return switch


class AssetPatch:
    """The `Patch` from the assets that a world runs to others. `stored` are more old assets to follow."""

    def __init__(
        self,
        systems: Systems,
        old: Assets,
        new: Assets,
        losses: Losses,
        *,
        restarts: bool = False,
        stored: Iterable[Asset] | None = None,
    ) -> None:
        self.assets = library_of(new)
        self.losses = losses
        self.edits: dict[Hashable, Any] = {}
        self.can_refuse = stored is None
        self.restarts = restarts
        self.restarted: list[Actor] = []
        self.actions: list[Callable[[], None]] = []
        self._new_keys: dict[Asset, Mapping[str, str]] = {}
        in_use = needed_for([*systems.assets_in_use(), *(stored or ())], library_of(old))
        self._pairing = pairing = Pairing(old, new, in_use, systems.runtime.shared)
        self._stale = _stale(pairing.edited, in_use, library_of(old).uses)

    def successor(self, old: Any) -> Any:
        return self._pairing.new_of.get(old) or (old if old in self._news else None)

    def counterpart(self, old: Any) -> Any:
        return self._pairing.counterparts.get(old)

    def may_have_moved(self, modifier: str) -> bool:
        return not self._pairing.gains.isdisjoint((modifier, "subtree"))

    def stays(self, old: Any) -> bool:
        return self._pairing.stays(old) or old in self._news

    def is_in_doubt(self, old: Any, is_ordered: bool) -> bool:
        return self._pairing.is_in_doubt(old, is_ordered)

    def changes(self, old: Any) -> set[str]:
        return self._pairing.changes(old)

    @cached_property
    def _news(self) -> set[Any]:
        """The new definitions. What an exit starts during the switch has those already."""
        return {one for asset in self.assets.by_name.values() for one in definitions(asset)}

    def needed(self, old: Asset, user: Actor | None) -> Any:
        if (new := self.successor(old)) is None:
            gone = f"the {old.kind.replace('_', ' ')} '{old.name}' is gone"
            if self.can_refuse:
                advice = "If it has a new name, add that to the 'renames' asset"
                raise asset_error(f"{gone}, but {repr(user.id) if user else 'the world'} is using it. {advice}", old.at)
            self.losses.note(gone, None, user)
        return new

    def is_stale(self, old: Any) -> bool:
        return old in self._stale

    def is_untouched(self, old: Any) -> bool:
        new = self.successor(old)
        return new is not None and old not in self._pairing.edited and old.written.content() == new.written.content()

    def new_name(self, kind: str, name: str) -> str:
        return self._pairing.alignment.names.get(((kind, name),), name)

    def new_keys(self, old: Any) -> Mapping[str, str]:
        if old not in self._new_keys:
            olds, news = (
                one.written.entries("blackboard") for one in (old, self._pairing.alignment.twins.get(old, old))
            )
            self._new_keys[old] = dict(zip(olds, news, strict=True))
        return self._new_keys[old]

    def later(self, action: Callable[[], None]) -> None:
        self.actions.append(action)


def _stale(edited: set[Asset], in_use: list[Asset], uses: Mapping[Asset, list[Asset]]) -> set[Asset]:
    """The edited assets, and all that use them. A computed subtree may use any tree."""
    users: defaultdict[Asset, list[Asset]] = defaultdict(list)
    trees = [asset for asset in in_use if asset.family == "tree"]
    for user in in_use:
        for used in (*uses.get(user, ()), *(trees if any(node.computes_callee for node in user.nodes()) else ())):
            users[used].append(user)
    return reachable(edited, users.__getitem__)
