"""The nodes that take ports of their author's choosing: custom nodes and subtrees."""

from __future__ import annotations

from typing import Any

from treeai._core.diagnostics import listed
from treeai._tools.importer.keys import Key, TreeKeys
from treeai._tools.importer.literals import boolean_in, key_in
from treeai._tools.importer.node_context import NodeContext
from treeai._tools.importer.signatures import Port, Signature
from treeai._tools.importer.topics import Topic
from treeai._tools.importer.version3 import SHARED_BLACKBOARD
from treeai._tools.importer.yaml_nodes import YamlNode

_AUTOREMAP = ("_autoremap", "__autoremap", SHARED_BLACKBOARD)  # the last two are version 3's


def _take_ports(ctx: NodeContext) -> dict[str, str]:
    is_any = ctx.keys.tree.document.is_py_trees
    return {name: ctx.unread.pop(name) for name in list(ctx.unread) if is_any or not name.startswith("_")}


def custom(ctx: NodeContext, signature: Signature) -> YamlNode:
    values = _take_ports(ctx)
    signature.learn(ctx.element, values)
    for name, port in signature.ports.items():
        if port.default and (port.direction == "inout" or key_in(port.default, name) is not None):
            values.setdefault(name, port.default)
    arguments = {signature.parameter(name): _argument(ctx, signature.ports[name], values[name]) for name in values}
    if "children" in values:
        ctx.warn(
            Topic.NAMES, f"a parameter cannot be named 'children', so it became '{signature.parameter('children')}'"
        )
    if not signature.is_instant:
        _warn_of_changing_inputs(ctx, signature, values)
    children = ctx.children(True) if ctx.element.children else []
    if any(ctx.skipping):
        ctx.skip_counts_as(True)
    given = {name: value for name, value in arguments.items() if value is not None}
    return YamlNode(signature.name, given, children, runs=not signature.is_instant)


def missing_tree(ctx: NodeContext) -> YamlNode:
    """Return the body of a placeholder tree: a task that has no code, with all the tree's ports."""
    signature = ctx.conversion.signatures.for_missing_tree(ctx.keys.tree)
    arguments = {signature.parameter(name): _argument(ctx, port, "{=}") for name, port in signature.ports.items()}
    return YamlNode(signature.name, arguments, runs=True)


def _warn_of_changing_inputs(ctx: NodeContext, signature: Signature, values: dict[str, str]) -> None:
    """Name each long task that reads a key which the trees write. Only a tree's first warning has the advice."""
    keys = {name: key for name, text in values.items() if (key := key_in(text, name))}
    outputs = {key for name, key in keys.items() if signature.ports[name].direction != "in"}
    changing = [key for key in dict.fromkeys(keys.values()) if key not in outputs and ctx.keys.may_be(key, "written")]
    if changing:
        reported = f"{ctx.id} gets {listed(changing, 'and')} once, when it enters"
        advice = "To follow a key while a task runs, make the parameter an 'output'"
        ctx.warn(Topic.INPUTS, reported if ctx.keys.has_input_advice else f"{reported}. {advice}")
        ctx.keys.has_input_advice = True


def _argument(ctx: NodeContext, port: Port, text: str) -> Any:
    """Return the argument for a port's text, or None to leave the parameter out."""
    key = key_in(text, port.name)
    if key is None and not text.strip() and (port.direction != "in" or port.value(text) is None):
        ctx.warn(Topic.GUESSES, f"'{port.name}' is empty, so it is left out")
        return None
    if key is None and port.direction == "in":
        return ctx.keys.literal(port.value(text))
    if key is None and port.direction == "inout":
        value = port.value(text)
        default = ctx.keys.literal(text if value is None else value)
        return ctx.add_key(port.name, f"the value of its port '{port.name}'", default, lasts=True)
    if key is None:
        key = text.strip()
        ctx.warn(Topic.GUESSES, f"the output '{port.name}' needs a key, so '{text}' is taken to mean '{{{key}}}'")
    if port.type in ("number", "integer", "boolean"):
        ctx.keys.is_a(key, "number")
    elif port.type == "text" and port.direction != "in":
        ctx.keys.is_a(key, "text")
    if port.direction != "in" and port.type not in ("integer", "boolean"):
        ctx.keys.gets(key, "inexact")
    name = ctx.keys.use(key, ctx.element, reads=port.direction != "out", writes=port.direction != "in")
    return f"={name}" if port.direction == "in" else name


def subtree(ctx: NodeContext) -> YamlNode:
    ctx.expect_children(0, 0)
    source = ctx.conversion.library.callees[ctx.element]
    callee = ctx.conversion.trees[source]
    del ctx.unread["ID"]
    remaps_all = _remaps_all(ctx)
    defaults = {} if remaps_all else ctx.conversion.library.defaults(source)
    given = _take_ports(ctx)
    ports = defaults | given
    entries = [entry for entry in callee.keys.own.values() if entry.name in callee.used]
    used = {entry.key for entry in entries}
    for port, value in given.items():
        if port in used:
            continue
        if key_in(value, port) is None:
            ctx.warn(Topic.UNUSED, f"""no node of '{source.id}' names '{port}', so {port}="{value}" is left out""")
        else:
            entries.append(callee.keys.own[callee.keys.use(port, ctx.element)])
    if remaps_all and source.is_missing:
        ctx.warn(Topic.UNCONVERTED, f"the keys of '{source.id}' are not known, so this call links only those it names")
    ctx.keys.globals |= callee.keys.globals
    ctx.skips = callee.skips
    if ctx.skips and not ctx.skip_as:
        ctx.skip_counts_as(True)
    passed: dict[str, dict[str, Any]] = {"with": {}, "link": {}}
    for entry in entries:
        is_remapped = remaps_all and entry.key is not None and (ctx.version.major == 3 or entry.key[:1] != "_")
        text = ports.get(entry.key or "", "{=}" if is_remapped else None)
        if found := _pass_key(ctx, callee.keys, entry, text):
            passed[found[0]][entry.name] = found[1]
    body = {"tree": source.name, **{how: values for how, values in passed.items() if values}}
    return YamlNode("subtree", body if len(body) > 1 else source.name, runs=callee.root.runs)


def _remaps_all(ctx: NodeContext) -> bool:
    values = [boolean_in(ctx.unread.pop(name)) for name in _AUTOREMAP if name in ctx.unread]
    if None in values:
        raise ctx.error("'_autoremap' must be true or false")
    return any(values)


def _pass_key(ctx: NodeContext, keys: TreeKeys, entry: Key, text: str | None) -> tuple[str, Any] | None:
    """Return the section, `with` or `link`, and the value by which a call passes one of the callee's keys."""
    inner = entry.key or ""
    outer = None if text is None else inner if text == "{=}" else None if text == "=" else key_in(text, inner)
    if outer is not None:
        ctx.keys.analysis.link(ctx.keys.slot(outer), keys.slot(inner), entry.is_written)
        return "link", ctx.keys.use(outer, ctx.element, entry.is_read, entry.is_written)
    value = entry.default if text is None else ctx.keys.literal(keys.port_value(inner, text), keys.types_of(inner))
    if keys.tree.is_missing:
        return None if text is None else ("with", value)
    if entry.is_read and entry.is_written:
        # A subtree's own keys are reset on entry, and BehaviorTree.CPP's are not.
        holds = f"its '{entry.name}', from one call to the next"
        return "link", ctx.add_key(f"{keys.tree.name}_{entry.name}", holds, value, lasts=True)
    if text is None and entry.is_read:
        ctx.warn(Topic.UNSET, f"'{keys.tree.id}' reads '{inner}', which this call does not give it, so it is null")
    return None if text is None else ("with", value)
