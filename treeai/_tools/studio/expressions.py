"""Expressions that were typed into the page. They are confined as those in assets are, and must be pure."""

from __future__ import annotations

import re
import unicodedata
from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import Any

from treeai._core.actors import WRITABLE_ATTRIBUTES, Actor
from treeai._core.diagnostics import Error, Location, describe, unknown
from treeai._language.expressions.names import WORD
from treeai._language.expressions.parser import parse
from treeai._language.expressions.scope import CONSTANTS, Scope
from treeai._language.schema.catalog import Catalog
from treeai._language.schema.game_types import read_place
from treeai._language.schema.reader import Reader
from treeai._language.schema.values import Place
from treeai._language.yaml.items import Invalid, Item
from treeai._world.inspection import Inspection, RunningTree

_FROM_THE_PAGE = Location("<studio>")
_SEEN = frozenset({"self"})
_PY_TREES_KEY = re.compile(r"^\s*/(\w+)((?:/\w+)*)")  # as the page shows it. No expression starts so


class TypedExpression:
    """An expression whose keys are looked up when it is evaluated. Raises `Error` if it is not valid."""

    def __init__(self, text: str, catalog: Catalog) -> None:
        spelled, is_respelled = _PY_TREES_KEY.subn(lambda key: key[1] + re.sub(r"/(\w+)", r"['\1']", key[2]), text)
        item = _item(spelled)
        words = {word for word in WORD.findall(item.text) if word.lower() not in CONSTANTS}
        scope = Scope(keys=dict.fromkeys(words - {"shared"}), names=_SEEN)
        try:
            self._expression, problems = parse(item, scope, (), catalog.functions)
        except Invalid as problem:
            problems = [problem]
        if problems:
            raise Error(str(problems[0]))
        if impure := [name for name, function in self._expression.functions.items() if not function.pure]:
            raise Error(f"{impure[0]}() is not registered as pure, so calling it here could change the run")
        self.text = text.strip() if is_respelled else self._expression.text
        self._used = scope.used
        self._keys = {key for key in scope.used if not key.startswith("shared.")}
        self.is_about_an_actor = bool(self._keys) or "self" in self._expression.names_in[self._expression.tree]

    def value(
        self,
        inspection: Inspection,
        actor: Actor | None,
        call: str | None = None,
        more: Mapping[str, Any] | None = None,
    ) -> Any:
        """Its value for an actor, now. It reads `more`, then the keys of `call`, then the others. Raises `Error`."""
        if actor is None and self.is_about_an_actor:
            raise Error("select an actor first")
        keys: Any = ChainMap(dict(more or {}), _keys_of(inspection, actor, call)) if actor and self._keys else {}  # type: ignore[arg-type]
        try:
            return self._expression.evaluate(inspection.runtime.context(actor, keys))  # type: ignore[arg-type]
        except KeyError as error:
            raise Error(self._missing(error, keys, inspection.runtime.shared)) from None
        except Exception as error:
            raise Error(describe(error)) from None

    def _missing(self, error: KeyError, keys: Mapping[str, Any], shared: Mapping[str, Any]) -> str:
        key = str(error.args[0]) if error.args else ""
        if key in self._keys and key not in keys:
            return unknown("blackboard key", key, keys)
        if f"shared.{key}" in self._used and key not in shared:
            return unknown("shared key", key, shared)
        return f"there is no key '{key}'"


def write(
    inspection: Inspection, actor: Actor | None, name: str, value: Any, call: str | None, may_add: bool
) -> tuple[Place | str, bool]:
    """Write to `key`, `self.key`, `shared.key` or py_trees' `/key`. Gives the place, and whether it is an inner one."""
    if name.startswith("/") and (board := inspection.py_trees_blackboard):
        if not (may_add or name in board.storage):
            raise Error(unknown("key", name, board.storage))
        board.set(name, value)
        return name, True
    runtime = inspection.runtime
    calls = [one for one in _calls_of(inspection, actor, call) if call in (None, one.call)] if actor else []
    if call is not None and not calls:
        raise Error(f"'{name}' is not a key of a running tree")
    keys: Mapping[str, Any] = ChainMap(*(one.readable_keys for one in calls))  # type: ignore[arg-type]
    scope = Scope(keys=dict.fromkeys(keys), names=_SEEN if actor else frozenset())
    item = _item(name)
    try:
        place = read_place(item, Reader(inspection.catalog, "", item, scope, lambda *_: None))
    except Invalid as problem:
        raise Error(str(problem)) from None
    if place.owner == "shared" and not (may_add or place.key in runtime.shared):
        raise Error(unknown("shared key", place.key, runtime.shared))
    if place.owner == "self" and actor and not (may_add or hasattr(actor, place.key)):
        raise Error(unknown("property", place.key, [*actor.properties, *WRITABLE_ATTRIBUTES]))
    owner = next(one for one in calls if place.key in one.readable_keys) if place.owner == "blackboard" else None
    place.write(owner.ctx if owner else runtime.context(actor, {}), value)  # type: ignore[arg-type]
    brain = inspection.brain(actor) if actor else None
    return place, owner is not None and not (brain and owner.ctx is brain.ctx)


def _item(text: str) -> Item:
    text = unicodedata.normalize("NFC", text.strip())
    return Item(text, _FROM_THE_PAGE, text)


def _keys_of(inspection: Inspection, actor: Actor, call: str | None) -> Mapping[str, Any]:
    calls = _calls_of(inspection, actor, call)
    outermost = sorted(_trees_of(inspection, actor), key=lambda tree: tree.call != call)
    items = [keys for tree in outermost for keys in tree.scopes().values()]
    theirs = _by_namespace(board.storage.copy()) if (board := inspection.py_trees_blackboard) else {}
    # In a hosted subtree, whose call is none of treeai's, py_trees' keys come first.
    first = theirs if call is not None and all(one.call != call for one in calls) else {}
    return ChainMap(first, *(one.readable_keys for one in calls), *items, theirs)  # type: ignore[arg-type]


class _Namespace(dict[str, Any]):
    """Part of py_trees' blackboard, as opposed to a dictionary that is stored there."""


def _by_namespace(storage: Mapping[str, Any]) -> dict[str, Any]:
    """py_trees' keys as its clients spell them, where `/arm/angle` is `arm.angle`. A key hides a namespace."""
    top = _Namespace()
    for key, value in storage.items():
        *namespaces, name = str(key).strip("/").split("/")
        within: Any = top
        for namespace in namespaces:
            within = within.setdefault(namespace, _Namespace()) if isinstance(within, _Namespace) else None
        if isinstance(within, _Namespace):
            within[name] = value
    return top


def _trees_of(inspection: Inspection, actor: Actor) -> Iterator[RunningTree]:
    return filter(None, (inspection.brain(actor), inspection.command(actor)))


def _calls_of(inspection: Inspection, actor: Actor, call: str | None) -> list[RunningTree]:
    """The running calls of an actor's brain and order. `call` comes first, and then the others, outermost first."""
    calls = (one for tree in _trees_of(inspection, actor) for one in tree.calls())
    return sorted(calls, key=lambda one: one.call != call)
