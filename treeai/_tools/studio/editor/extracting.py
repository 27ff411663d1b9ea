"""Moving a node to a tree of its own, which is given the keys that the node uses."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Iterator
from functools import partial
from types import MethodType
from typing import Any

from treeai._assets.checks.code_words import texts_in
from treeai._assets.loading.entry import Entry
from treeai._core.reachability import reachable
from treeai._language.expressions.names import Name, names_in
from treeai._language.schema.catalog import Extension
from treeai._language.yaml.edits.paths import Address
from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.edits.text import YamlText
from treeai._language.yaml.items import Item
from treeai._tools.studio.editor.places import Place
from treeai._tools.studio.editor.project_state import ProjectState
from treeai._tools.studio.editor.rearranging import without_place_keys
from treeai._tools.studio.editor.writing import block, place_in, put, staying

_COPY_IT = "Copy it to a blackboard key with 'set' first, and use that key"
_DEEPEST = 3  # a hosted behaviour's methods are that far inside its task


def extracted(text: YamlText, snapshot: ProjectState, entry: Entry, node: Place, name: str) -> YamlText:
    """The text with a node as a new tree at the end, and a `subtree` node in its place. Raises `Refused`."""
    text, kept = without_place_keys(text, node)
    branch = _Branch(snapshot, entry, node, set(kept))
    blackboard: dict[str, Any] = {}
    call: dict[str, Any] = {"tree": name, "with": {}, "link": {}}
    for key in branch.callers_keys():
        declared = entry.reader.scope.keys.get(key) if key not in branch.loop_keys else None
        blackboard[key] = _constant(declared)
        if key in entry.reader.scope.read_only or (key in branch.loop_keys and not branch.may_be_written(key)):
            call["with"][key] = f"={key}"
        else:
            call["link"][key] = key
    shared = {key: _shared_default(snapshot, entry, key) for key in branch.shared_keys()}
    keys = {title: block(keys) for title, keys in (("blackboard", blackboard), ("shared", shared)) if keys}
    root = staying(text, node.address)
    given = {key: value for key, value in call.items() if value}
    text = put(text, place_in(text, node.forms, node.path), {**kept, "subtree": given if blackboard else name})
    text = text.append_document({"behavior_tree": name, **keys, "root": root})
    for address, expression in branch.with_self_for_unit():
        text = text.set((len(text.data) - 1, "root", *address), expression)
    return text


class _Branch:
    """What a node and those below it use of the asset around them. The keys that are `left` stay behind."""

    def __init__(self, snapshot: ProjectState, entry: Entry, node: Place, left: set[str]) -> None:
        assert node.item
        self._reader = entry.reader
        self._items = [(address, item) for address, item in _walk(node.item) if not left.intersection(address[:1])]
        inside = {at for _, item in self._items for at in (item.at, item.key_at)}
        self._names: dict[Item, list[Name]] = {}  # apart from those that the engine provides there
        for item, scope, sees in self._reader.mentions:
            if item.at in inside:
                self._names[item] = [
                    name
                    for name in names_in(item.text)
                    if name.role != "value" or not scope.provides(scope.aliases.get(name.text, name.text), sees)
                ]
        self.loop_keys = list(_loop_keys_around(node))
        nodes = [one for one in self._reader.nodes if one.written.at in inside]
        used = [extension for extension, item in self._reader.parameters if item.at in inside]
        used += [one.extension for one in nodes if one.extension]
        called = {name.text for name in self._named("function")}
        plans = {one.asset for one in self._reader.references if one.at in inside and one.family == "plan"}
        for plan in (one.reader for one in snapshot.analysis.linker.entries if one.asset in plans):
            used += [extension for extension, _ in plan.parameters]  # a plan runs with its caller's context
            called |= {name.text for item, _, _ in plan.mentions for name in names_in(item.text)}
        functions = self._reader.catalog.extensions["function"].values()
        used += [one for one in functions if one.name in called and one.code.takes_context]
        self._games: list[Extension] = list(filter(is_games, used))
        self._has_unknown_code = bool(self._games) or any(one.extension is None for one in nodes)

    def callers_keys(self) -> list[str]:
        """The caller's keys that it needs. A game's code may use any of them, unseen."""
        for extension in filter(uses_blackboard, self._games):
            raise Refused(
                f"the Python code of '{extension.name}' uses ctx.blackboard, and a subtree has a blackboard of its "
                "own. Give the code its keys as parameters and outputs first"
            )
        outer = dict.fromkeys([*self._reader.scope.keys, *self.loop_keys])
        named = dict.fromkeys(name.text for name in self._named("value") if name.text in outer)
        if "variant" in named:
            raise Refused(f"this node uses 'variant', which only a command has. {_COPY_IT}")
        unseen = (key for key in outer if key not in self._reader.scope.read_only and self._has_unknown_code)
        return [key for key in dict.fromkeys([*named, *unseen]) if key != "unit"]

    def shared_keys(self) -> list[str]:
        return list(dict.fromkeys(name.text for name in self._named("shared")))

    def may_be_written(self, key: str) -> bool:
        """Whether a copy of a key could fall behind. An output is a key's bare name."""
        return self._has_unknown_code or any(item.text.strip() == key for item, _, _ in self._reader.mentions)

    def with_self_for_unit(self) -> Iterator[tuple[Address, str]]:
        """The expressions that use a command's `unit`, which is the `self` of its subtrees."""
        for address, item in self._items:
            text = item.text
            for name in reversed(self._names.get(item, [])):
                if (name.role, name.text) == ("value", "unit"):
                    text = f"{text[: name.start]}self{text[name.start + len(name.text) :]}"
            if text != item.text:
                yield address, text

    def _named(self, role: str) -> Iterator[Name]:
        return (name for names in self._names.values() for name in names if name.role == role)


def _walk(item: Item, address: Address = ()) -> Iterator[tuple[Address, Item]]:
    yield address, item
    if not item.is_scalar:
        for step, inner in item.value.items() if isinstance(item.value, dict) else enumerate(item.value):
            yield from _walk(inner, (*address, step))


def _loop_keys_around(node: Place) -> Iterator[str]:
    """The keys that the loops above a node give to their bodies."""
    inner = node
    while outer := inner.parent:
        if inner.is_body and outer.extension and (binds := getattr(outer.extension.traits, "binds", None)):
            named = inner.child(binds)
            assert named.field
            yield named.item.text if named.item else named.field.default
        inner = outer


def _constant(default: Item | None) -> Any:
    """A default for a key whose value the caller gives. A computed one would be worked out again, and may draw."""
    return None if default is None or any(one.is_expression for one in default.scalars()) else default.plain()


def _shared_default(snapshot: ProjectState, entry: Entry, key: str) -> Any:
    """A caller's own default wins. A command has none, so its subtree's must be what every tree would give."""
    if entry.reader.scope.shared is not None:
        return _constant(entry.reader.scope.shared.get(key))
    scopes = (other.reader.scope for other in snapshot.analysis.linker.entries)
    defaults = [scope.shared[key] for scope in scopes if scope.shared and key in scope.shared]
    value = _constant(defaults[0]) if defaults else None
    if any(default.plain() != value for default in defaults):
        raise Refused(f"a subtree would have to declare 'shared.{key}', which has no one fixed default. {_COPY_IT}")
    return value


def is_games(extension: Extension) -> bool:
    """Whether a game supplies the code, as it does for a task that is only declared."""
    return extension.code is None or not all(map(_is_library, _functions_of(extension.code)))


def uses_blackboard(extension: Extension) -> bool:
    """Whether the code, or a function or a class that it names, has to do with `ctx.blackboard`."""
    functions = reachable(_own_functions_of(extension.code), _called_by)
    return any("blackboard" in texts_in(function, with_attributes=True) for function in functions)


def _is_library(function: Any) -> bool:
    package = (function.__module__ or "").partition(".")[0]
    return package in ("treeai", "py_trees") or package in sys.stdlib_module_names


def _functions_of(code: Any, depth: int = _DEEPEST) -> Iterator[Any]:
    """A function, or those in a class or in an object that wraps one, as a partial or a hosted behaviour does."""
    if inspect.isfunction(code):
        yield from {code, *filter(inspect.isfunction, [inspect.unwrap(code)])}
    elif depth and not inspect.ismodule(code):
        owners = code.__mro__[:-1] if isinstance(code, type) else [code]
        members = [member for owner in owners for member in getattr(owner, "__dict__", {}).values()]
        members += [inspect.getattr_static(code, "__call__", None)]
        members += [code.func] if isinstance(code, partial) else []
        members += [code.__func__] if isinstance(code, staticmethod | classmethod | MethodType) else []
        for member in members:
            yield from _functions_of(member, depth - 1)


def _own_functions_of(code: Any) -> list[Any]:
    return [function for function in _functions_of(code) if not _is_library(function)]


def _called_by(function: Any) -> list[Any]:
    """The game's functions that one names, also as the members of a module."""
    words = set(texts_in(function.__code__, with_attributes=True))
    named = [value for word, value in function.__globals__.items() if word in words]
    named += [vars(module).get(word) for module in filter(inspect.ismodule, named) for word in words]
    return [called for value in filter(callable, named) for called in _own_functions_of(value)]
