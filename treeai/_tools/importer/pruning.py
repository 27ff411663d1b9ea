"""Removing the nodes that can never run, and finding the keys that the others use."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import Any

from treeai._language.expressions.python import parse_python
from treeai._language.expressions.scope import CONSTANTS
from treeai._tools.importer.keys import KeyName
from treeai._tools.importer.topics import Topic
from treeai._tools.importer.yaml_nodes import YamlNode
from treeai._tools.importer.yaml_text import node_text

_GUARDS = ("if", "while")
_GOES_ON = {"sequence": True, "reactive_sequence": True, "selector": False, "reactive_selector": False}
_FIXED_RESULTS = {"set": True, "wait": True, "Succeed": True, "Fail": False}


def prune(node: YamlNode) -> set[bool]:
    """Remove what can never run from a node, and return the results that it can give: true is success."""
    if any(_constant(node.modifiers.get(guard)) is False for guard in _GUARDS):
        _keep_as_comment(node, [node])
        node.kind = "Fail"
        node.body = None
        node.children = []
        node.modifiers = {name: value for name, value in node.modifiers.items() if name == "result"}
    return _modified(_prune_chain(node) if node.kind in _GOES_ON else _prune_other(node), node.modifiers)


def _prune_chain(node: YamlNode) -> set[bool]:
    goes_on = _GOES_ON[node.kind]
    results: set[bool] = set()
    for count, child in enumerate(node.children, 1):
        own = prune(child)
        node.children[count - 1] = _unwrapped(child)
        results |= own - {goes_on}
        if goes_on not in own:
            _keep_as_comment(node, node.children[count:])
            del node.children[count:]
            return results
    return results | {goes_on}


def _unwrapped(node: YamlNode) -> YamlNode:
    """Return the only child that is left of a chain which the importer added, and any other node as it is."""
    is_bare = not (node.source or node.modifiers or node.labels or node.remarks)
    return node.children[0] if is_bare and node.kind in _GOES_ON and len(node.children) == 1 else node


def _prune_other(node: YamlNode) -> set[bool]:
    for child in node.children:
        prune(child)
    result = _constant(node.body) if node.kind == "condition" else _FIXED_RESULTS.get(node.kind)
    return {True, False} if result is None else {result}


def _modified(results: set[bool], modifiers: dict[str, Any]) -> set[bool]:
    if "timeout" in modifiers:
        results.add(False)
    if modifiers.get("attempts") == "forever":
        results.discard(False)
    if modifiers.get("repeat") == "forever":
        results.discard(True)
    if modifiers.keys() & _GUARDS:
        results.add(False)
    forced = modifiers.get("result")
    return {not result if forced == "invert" else forced == "success" for result in results} if forced else results


def _constant(expression: str | None) -> bool | None:
    """Return an expression's truth if it is a constant, and otherwise None."""
    match expression and parse_python(expression, mode="eval").body:
        case ast.Constant(value):
            return bool(value)
        case ast.Name(name) if name in CONSTANTS:
            return bool(CONSTANTS[name])
    return None


def _keep_as_comment(parent: YamlNode, dead: list[YamlNode]) -> None:
    """Keep the author's part of some dead nodes as a comment. Those that the importer added just go."""
    for node in dead:
        if source := next((part.source for part in node.walk() if part.source), None):
            warning = source.warning(Topic.UNUSED, "this can never run, so it is kept only as a comment:")
            parent.remarks = [*parent.remarks, warning, node_text(node.data())]


def used_keys(root: YamlNode) -> set[str]:
    """Return the names that some nodes read or write, with `shared.` before a shared key's."""
    names: set[str] = set()
    for node in root.walk():
        tests = [node.modifiers[guard] for guard in _GUARDS if guard in node.modifiers]
        tests += [node.body] * (node.kind == "condition")
        names.update(_names([node.body, node.modifiers, [f"={test}" for test in tests]]))
    return names


def linked_keys(roots: Iterable[YamlNode]) -> dict[str, set[str]]:
    """Return, for each subtree's name, the keys that some call links."""
    linked: dict[str, set[str]] = {}
    for node in (node for root in roots for node in root.walk()):
        if node.kind == "subtree" and isinstance(node.body, dict) and "link" in node.body:
            linked.setdefault(node.body["tree"], set()).update(node.body["link"])
    return linked


def _names(value: Any) -> Iterator[str]:
    if isinstance(value, KeyName):
        yield value
    elif isinstance(value, str) and value.startswith("="):
        parts = list(ast.walk(parse_python(value[1:], mode="eval")))
        functions = {part.func for part in parts if isinstance(part, ast.Call)}
        yield from (ast.unparse(p) for p in parts if isinstance(p, ast.Name | ast.Attribute) and p not in functions)
    elif isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _names(part)
