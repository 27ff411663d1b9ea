"""Linking a subtree's keys to its caller's, and bringing the keys of an edited tree up to date."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, MutableMapping
from operator import eq
from typing import TYPE_CHECKING, Any

from treeai._core.diagnostics import describe
from treeai._core.runtime import BaseContext, Patch
from treeai._language.schema.values import Place, constants_of, is_equal, resolve

if TYPE_CHECKING:
    from treeai._behavior.running.program import Program


class LinkedBlackboard(MutableMapping[str, Any]):
    """A subtree's keys, some of which are its caller's. `own` has the others."""

    __slots__ = ("_links", "own")

    def __init__(self, own: dict[str, Any], links: Mapping[str, Place], caller: BaseContext) -> None:
        self.own = own
        self._links = {key: (place.store(caller), place.key) for key, place in links.items()}

    def __getitem__(self, key: str) -> Any:
        link = self._links.get(key)
        return self.own[key] if link is None else link[0][link[1]]

    def __setitem__(self, key: str, value: Any) -> None:
        if key in self._links:
            store, key = self._links[key]
            store[key] = value
        else:
            self.own[key] = value

    def __delitem__(self, key: str) -> None:
        del self.own[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.own)

    def __len__(self) -> int:
        return len(self.own)

    def with_links(self) -> dict[str, Any]:
        """A copy of all its keys, the caller's included."""
        return self.own | {key: store[name] for key, (store, name) in self._links.items() if name in store}

    def __repr__(self) -> str:
        return repr(dict(self))


def own_keys(ctx: BaseContext) -> dict[str, Any]:
    """A tree's blackboard, apart from its links to its caller's."""
    blackboard = ctx.blackboard
    return blackboard.own if type(blackboard) is LinkedBlackboard else blackboard  # type: ignore[return-value]


def renew_keys(ctx: BaseContext, old: Program, new: Program, passed: Container[str], patch: Patch) -> None:
    """Rename and drop keys as an edit has. One that is new gets its default.

    So does one that still holds its old default, unless it was `passed` by a caller.
    """
    keys = own_keys(ctx)
    names = patch.new_keys(old.asset)
    defaults = new.asset.blackboard.given
    if not patch.is_stale(old.asset) and all(map(eq, names, names.values())):
        return
    old_defaults = constants_of(old.asset.blackboard, ctx)
    untouched = {key for key in old_defaults if key in keys and is_equal(keys[key], old_defaults[key])}
    for key, name in names.items():
        if name not in defaults and key in keys:
            if key not in untouched:
                message = f"the key '{key}' of '{new.asset.name}' is gone, and its value is dropped"
                patch.losses.note(message, new.asset.at, ctx.actor)
            del keys[key]
    rename_keys(keys, names)
    known = {name: key for key, name in names.items()}
    for name in defaults:
        if name not in known:
            if name not in keys:  # or else the game's code was using it already
                keys[name] = _default(name, new, ctx, patch)
        elif known[name] in untouched and name not in passed:
            value = _default(name, new, ctx, patch)
            if not is_equal(value, keys[name]):  # an equal list may be shared
                keys[name] = value


def _default(key: str, program: Program, ctx: BaseContext, patch: Patch) -> Any:
    try:
        return resolve(program.asset.blackboard.given[key], ctx)
    except Exception as error:
        patch.losses.note(f"the new default of '{key}' failed: {describe(error)}", program.asset.at, ctx.actor)
        return None


def rename_keys(keys: dict[str, Any], names: Mapping[str, str]) -> None:
    """Give some keys new names, in place and all at once. A renamed key wins over one that had its name."""
    renamed = {names.get(key, key): value for key, value in keys.items()}
    renamed |= {names[key]: value for key, value in keys.items() if names.get(key, key) != key}
    keys.clear()
    keys.update(renamed)
