"""Reading a node from YAML, and its schema."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated, Any, ClassVar, Literal

from treeai._behavior.nodes.claim import ClaimType
from treeai._behavior.nodes.cooldown_and_max_runs import TIME_OR_RANGE, CooldownType
from treeai._behavior.nodes.definitions import Node, Siblings, Tree
from treeai._behavior.nodes.traits import NodeTraits
from treeai._core.diagnostics import DEEPEST, MOST_NODES, closest, listed, unknown
from treeai._language.schema.catalog import Catalog, Extension
from treeai._language.schema.containers import Either, ListOf
from treeai._language.schema.fields import Field
from treeai._language.schema.game_types import Sees
from treeai._language.schema.hints import type_of
from treeai._language.schema.reader import BROKEN, Reader, TooLarge
from treeai._language.schema.scalars import Boolean, Choice, Number, Seconds, Text
from treeai._language.schema.value_type import Computable, Schema, SchemaWriter, ValueType
from treeai._language.schema.values import NO_ARGUMENTS
from treeai._language.yaml.items import Invalid, Item, expected
from treeai._language.yaml.vocabulary import key_advice, node_advice

FOREVER = float("inf")

_TIMES = Computable(Either(Number(1, whole=True), Choice({"forever": FOREVER})))
_DURATION = Computable(Seconds())
_TIME_OR_RANGE = Computable(TIME_OR_RANGE)


class NodeType(ValueType):
    """A node. `extras` are the keys that its place allows, beside the modifiers."""

    label = "a node"
    computable = False

    def __init__(self, *extras: str) -> None:
        self.extras = extras

    def read(self, item: Item, reader: Reader) -> Node:
        if reader.depth >= DEEPEST:
            raise TooLarge(f"this tree is too deep: the limit is {DEEPEST} levels of nodes", item.at)
        if len(reader.nodes) >= MOST_NODES:
            raise TooLarge(f"this tree is too large: the limit is {MOST_NODES:,} nodes", item.at)
        # A node that cannot be read keeps its place, so that no later check blames its parent.
        node = Node("", None, NO_ARGUMENTS, {}, (), (), item, reader.asset)
        reader.nodes.append(node)
        reader.depth += 1
        try:
            self.fill(node, reader)
        except Invalid as problem:
            reader.error(problem.at or (item.key_at if item.value is None else item.at), str(problem))
        reader.depth -= 1
        if below := node.below:
            Siblings(node, below)
        return node

    def fill(self, node: Node, reader: Reader) -> None:
        item = node.written
        if isinstance(item.value, str):
            entries = {item.text: Item(None, item.at).under(item)}
        elif isinstance(item.value, dict):
            entries = item.value
        else:
            advice = "To run several, put them under 'sequence:'" if isinstance(item.value, list) else ""
            raise expected(item, "a node, such as a task's name", advice)
        known = reader.catalog.extensions["node"]
        mocked = reader.catalog.mocked
        # A game's own task shadows a modifier that is no keyword.
        given = [key for key in entries if key in MODIFIERS and key not in known and key not in mocked]
        if len(entries) == 1 and (key := next(iter(entries))) in given and isinstance(entries[key].value, dict):
            reader.scope.used.update(item.words())
            raise Invalid(f"'{key}' is a modifier, so it wraps no child. Write it as a key beside the node's kind")
        modifiers = {}
        for key in given:
            entry = entries[key]
            if key in PLACES and key not in self.extras:
                reader.error(entry.key_at, f"'{key}' has no effect here. It belongs on {PLACES[key]}")
            elif (value := reader.read(MODIFIERS[key].type, entry)) is not BROKEN:
                modifiers[key] = value
        node.services = modifiers.pop("services", ())
        node.on_exit = modifiers.pop("on_exit", ())
        node.modifiers = modifiers
        kind = _pick_kind(entries, given, reader, isinstance(item.value, dict))
        node.kind = kind
        node.extension = _extension_meant(kind, entries[kind], reader)
        errors = reader.errors
        try:
            _read_body(node, _with_strays(entries, kind, node.extension), reader)
        except Invalid as problem:
            raise Invalid(str(problem), problem.at or _blame(entries[kind])) from None
        if (check := node.traits.check) and reader.errors == errors:
            check(node, reader)

    def schema(self, writer: SchemaWriter) -> Schema:
        return writer.define("node", lambda: _node_schema(writer))


def _modifier(key: str, kind: ValueType, description: str) -> tuple[str, Field]:
    return key, Field(key, key, kind, None, description)


class _SomeNodes(ListOf):
    """A list of nodes, or one alone."""

    def read(self, item: Item, reader: Reader) -> Any:
        is_one = item.value is not None and not isinstance(item.value, list)
        return super().read(Item([item], item.at).under(item.key) if is_one else item, reader)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"if": {"type": "array"}, "then": super().schema(writer), "else": self.element.schema(writer)}


SOME_NODES = _SomeNodes(NodeType())
_SERVICES = ListOf(NodeType("every"))
MODIFIERS = dict(
    [
        _modifier("name", Text(), "A label, for graphs and errors."),
        _modifier("description", Text(), "What the node is for."),
        _modifier("result", type_of(Literal["success", "failure", "invert"], False), "Replaces or inverts the result."),
        _modifier("if", Sees(), "The node fails unless this holds on entry. It is not checked again."),
        _modifier("while", Sees(), "Checked before every tick. Once it is false, the node is interrupted and fails."),
        _modifier("cooldown", CooldownType(), "Fails until this long after the node last finished or was interrupted."),
        _modifier("chance", Computable(Number(0, 1)), "The probability that the node is entered; otherwise it fails."),
        _modifier(
            "max_runs", Computable(Number(0, whole=True)), "Fails once the node has been entered this many times."
        ),
        _modifier("claim", ClaimType(), "Enters only if a pool has room, and holds that room until the node ends."),
        _modifier("on_exit", SOME_NODES, "Instant nodes that run once whenever the node ends, however it ends."),
        _modifier("services", _SERVICES, "Instant nodes that run before the node's ticks. Their results are ignored."),
        _modifier("repeat", _TIMES, "Runs the node this many times, at most one run a tick. A failure ends it."),
        _modifier("attempts", _TIMES, "Tries the node this many times in all, at most one a tick. A success ends it."),
        _modifier("timeout", _TIME_OR_RANGE, "Interrupts and fails the node if it is still running after this long."),
        _modifier("ends_turn", Boolean(), "Makes the node an action: once it has ticked, the rest waits for a turn."),
        _modifier("uninterruptible", Boolean(), "Guards, timeouts, transitions and orders wait until the node ends."),
        _modifier("weight", Computable(Number(0)), "How likely this child is to come first. By default 1. 0 omits it."),
        _modifier("score", Sees(), "This child's utility. The highest is tried first. 0 by default."),
        _modifier("every", _DURATION, "How often this service or evaluator runs. By default, every tick."),
        _modifier("background", Boolean(), "Whether this task is left out of its state's completion."),
    ]
)
PLACES = {
    "weight": "a child of 'random_selector' or 'random_sequence'",
    "score": "a child of 'utility_selector'",
    "every": "a service or an evaluator",
    "background": "a task of a state",
}
_KEYWORD_MODIFIERS = MODIFIERS.keys() - {"on_exit", "uninterruptible", "ends_turn", "claim"}  # tasks may be so named


def is_keyword(name: str, catalog: Catalog) -> bool:
    """Whether a name is a word of the tree language, which no task of a game can have."""
    built_in = catalog.built_ins.get(("node", name))
    return name in _KEYWORD_MODIFIERS or (built_in is not None and NodeTraits.of(built_in.code).keyword)


@cache
def _children(*extras: str) -> ListOf:
    return ListOf(NodeType(*extras), fewest=1)


AnyNode = Annotated[Node, NodeType()]
InstantNodes = Annotated[tuple[Node, ...], _SERVICES]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class BehaviorTree(Tree):
    """A behavior tree: nodes that succeed, fail or keep running.

    Attributes:
        root: The top node.
    """

    kind: ClassVar[str] = "behavior_tree"

    root: AnyNode


def _blame(item: Item) -> Any:
    return item.key_at if item.value is None else item.at


def _pick_kind(entries: dict[str, Item], modifiers: list[str], reader: Reader, is_mapping: bool) -> str:
    """The key that gives the node's kind. Any other that is no modifier is reported."""
    keys = [key for key in entries if key not in modifiers]
    if len(keys) == 1 and keys[0] != "children":
        return keys[0]
    if not keys and not is_mapping:
        raise Invalid(f"'{next(iter(entries))}' is a modifier, not a node. Write it as a key beside the node's kind")
    if not keys or keys == ["children"]:
        advice = f"Is there a '-' too many before '{next(iter(entries))}'?" if entries else ""
        raise Invalid("this node has no kind, such as 'sequence' or a task's name", advice=advice)
    known = reader.catalog.extensions["node"]
    kind = min(keys, key=lambda key: (key not in known, not key[:1].isupper(), key == "children"))
    for key in keys:
        if key != kind and (kind in known or key not in ("children", "child")):
            reader.error(entries[key].key_at, _stray_key(key, kind, known))
    return kind


def _extension_meant(kind: str, body: Item, reader: Reader) -> Extension | None:
    """What a node's kind stands for. It is None for a task that is unknown, or that only a mock supplies.

    A game's own code always shadows a built-in. A mock or a `task` asset has no code, and may only be about the
    built-in, so there the node's parameters tell which is meant.
    """
    extension = reader.catalog.extensions["node"].get(kind)
    built_in = reader.catalog.built_ins.get(("node", kind))
    if extension is None or built_in is None:
        return extension
    if extension is built_in:
        return None if kind in reader.catalog.mocked and misfit(built_in, body, reader) else built_in
    if extension.code is None and misfit(extension, body, reader) and not misfit(built_in, body, reader):
        return built_in
    return extension


def misfit(extension: Extension, body: Item, reader: Reader) -> str | None:
    """Try a node's body as a task's parameters, and return the first problem, without reporting it."""
    trial = Reader(reader.catalog, reader.asset, reader.document, reader.scope, reader.find)
    try:
        extension.read_arguments(body, trial)
    except Invalid as problem:
        return str(problem)
    return next((found.message for found in trial.diagnostics if found.severity == "error"), None)


def _with_strays(entries: dict[str, Item], kind: str, extension: Extension | None) -> Item:
    """Move parameters that were written beside a node into its body, so that they are not reported twice."""
    body = entries[kind]
    if len(entries) == 1 or extension is None or not (body.value is None or isinstance(body.value, dict)):
        return body
    own = {*extension.parameters.by_key, *(("children", "do") if extension.has_children else ())} - {kind, *MODIFIERS}
    strays = {key: entry for key, entry in entries.items() if key in own}
    return Item({**strays, **(body.value or {})}, body.at).under(body.key) if strays else body


def _stray_key(key: str, kind: str, known: dict[str, Extension]) -> str:
    extension = known.get(kind)
    if key == "children" and extension and not extension.has_children:
        return f"'{kind}' is a leaf, so it takes no 'children'. Put it in a 'sequence' with them"
    if extension and extension.has_children and key in extension.parameters.by_key and not _body_key(extension):
        return f"'{key}' belongs inside '{kind}', beside a key 'children' that has the list"
    if key in ("children", "do") or (extension and key in extension.parameters.by_key):
        return f"'{key}' belongs inside '{kind}'. Indent it further"
    if key in known or (key[:1].isupper() and not closest(key, MODIFIERS)):
        return f"a node has one kind, but this has both '{kind}' and '{key}'. Is a '-' missing?"
    advice = key_advice(key, MODIFIERS) or node_advice(key)
    if not advice and not closest(key, MODIFIERS):
        advice = f"Beside its kind, a node takes only {listed(key for key in MODIFIERS if key not in PLACES)}"
    return unknown("key", key, MODIFIERS, advice)


def _read_body(node: Node, body: Item, reader: Reader) -> None:
    extension = node.extension
    if extension is None:
        # Whether a scenario mocks it is known only later. Until then, give its words the benefit of the doubt.
        children = body if isinstance(body.value, list) else body.get("children")
        is_composite = not node.kind[:1].isupper() or node.kind.lower() in ("sequence", "selector", "fallback")
        if children and isinstance(children.value, list) and is_composite:
            node.children = _children("weight", "score").read(children, reader)
        else:
            reader.scope.used.update(re.findall(r"(?:shared\.)?\w+", body.inline()))
            reader.skip(body)
        return
    traits = node.traits
    if isinstance(body.value, dict) and not traits.takes_data:
        body = _without_modifiers(body, extension, reader)
    if not extension.has_children:
        if "children" not in extension.parameters.by_key and body.get("children") and not traits.takes_data:
            raise Invalid(_stray_key("children", node.kind, {node.kind: extension}), body.value["children"].key_at)
        node.arguments = extension.read_arguments(body, reader)
        return
    key = traits.body or "children"
    children = body.get(key) if isinstance(body.value, dict) or traits.body else body
    options = {name: entry for name, entry in body.value.items() if name != key} if isinstance(body.value, dict) else {}
    if (
        children is None
        and key == "children"
        and (nodes := [k for k in options if k in reader.catalog.extensions["node"]])
    ):
        raise Invalid(f"'{node.kind}' takes a list. Is a '-' missing before '{nodes[0]}'?", options[nodes[0]].key_at)
    if options or extension.parameters.by_key or extension.parameters.written:
        node.arguments = extension.read_arguments(Item(options, body.at).under(body.key), reader)
    if children is None or (children.value in (None, []) and key == "children"):
        several = "at least one child. Put a node in the list under it"
        what = f"a node under '{key}'" if traits.body else several
        raise Invalid(f"'{node.kind}' needs {what}", body.key_at)
    if traits.body:
        node.children = (_read_only_child(node, extension, children, reader),)
    else:
        node.children = _children(*traits.child_keys).read(children, reader)


def _body_key(extension: Extension) -> str | None:
    return NodeTraits.of(extension.code).body


def _without_modifiers(body: Item, extension: Extension, reader: Reader) -> Item:
    if MODIFIERS.keys().isdisjoint(body.value):
        return body
    inside = [key for key in body.value if key in MODIFIERS and key not in extension.parameters.by_key]
    for key in inside:
        reader.error(body.value[key].key_at, f"'{key}' is a modifier: put it beside '{extension.name}', not inside it")
    rest = {key: entry for key, entry in body.value.items() if key not in inside}
    return Item(rest, body.at).under(body.key) if inside else body


def _read_only_child(node: Node, extension: Extension, body: Item, reader: Reader) -> Node:
    keys = dict(reader.scope.keys)
    if node.traits.binds:
        field = extension.parameters.by_key[node.traits.binds]
        keys[node.arguments.given.get(field.name, field.default)] = node.written.entries(node.kind).get(field.key)
    with reader.within(replace(reader.scope, keys=keys)):
        return NodeType().read(body, reader)


def _node_schema(writer: SchemaWriter) -> Schema:
    """A node's schema. It has no `oneOf` over the kinds, which takes exponential time and blames the root."""
    known = writer.catalog.extensions["node"].values()
    properties = {extension.name: _body_schema(extension, writer) for extension in known}
    for key, field in MODIFIERS.items():
        properties.setdefault(key, writer.described(field.type.schema(writer), field))
    bare = [writer.described({"const": extension.name}, extension) for extension in known if extension.can_be_bare]
    return {
        "type": ["object", "string"],
        "properties": properties,
        "additionalProperties": False,
        "minProperties": 1,
        "if": {"type": "string"},
        "then": {"anyOf": bare},
    }


def _body_schema(extension: Extension, writer: SchemaWriter) -> Schema:
    if not extension.has_children:
        return extension.arguments_schema(writer)
    options = extension.parameters.schema(writer)
    children = _children().schema(writer)
    key = _body_key(extension) or "children"
    options["properties"][key] = children["items"] if _body_key(extension) else children
    options["required"] = [*options.get("required", ()), key]
    if not extension.parameters.required:
        options |= {**children, "type": ["array", "object"]}
    return writer.described(options, extension)
