"""Addresses of values, and what an edit means for plain data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from treeai._core.diagnostics import normal
from treeai._language.yaml.edits.layout import Layout
from treeai._language.yaml.edits.nodes import Node, Reading
from treeai._language.yaml.edits.splices import Refused

# The index of a document among those that are not empty, and then keys and indexes.
Address = tuple[int | str, ...]


def normal_address(address: Address) -> Address:
    return tuple(normal(step) if isinstance(step, str) else step for step in address)


def described(address: Address) -> str:
    steps = "".join(f".{step}" if isinstance(step, str) else f"[{step}]" for step in address[1:])
    return f"'{steps.removeprefix('.')}'" if steps else "the document"


def data_at(data: Any, address: Address) -> Any:
    for depth, step in enumerate(address):
        is_index = isinstance(data, list) and type(step) is int and 0 <= step < len(data)
        if not (is_index or (isinstance(data, dict) and step in data)):
            raise Refused(f"there is no {described(address[: depth + 1])}" if depth else "there is no such document")
        data = data[step]
    return data


def with_value(data: Any, address: Address, value: Any) -> Any:
    """A copy of the data with another value at an address. It shares all that is not on the way there."""
    if not address:
        return value
    changed = data.copy()
    changed[address[0]] = with_value(data[address[0]], address[1:], value)
    return changed


def without(data: Any, address: Address) -> Any:
    parent = data_at(data, address[:-1]).copy()
    del parent[address[-1]]
    return with_value(data, address[:-1], parent)


def only_difference(old: Any, new: Any) -> int | str | None:
    """The key or index of the one entry in which two collections differ."""
    if type(old) is not type(new) or not isinstance(old, dict | list):
        return None
    steps: list[Any] = list(old) if isinstance(old, dict) else list(range(len(old)))
    if steps != (list(new) if isinstance(new, dict) else list(range(len(new)))):
        return None
    different = [step for step in steps if repr(old[step]) != repr(new[step])]
    return different[0] if len(different) == 1 else None


def place_of(keys: list[str], key: str, order: Sequence[str]) -> int:
    """Choose where a new key goes: after the keys that precede it in `order`, or else before those that follow."""
    if key not in order:
        return len(keys)
    rank = order.index(key)
    earlier = [index + 1 for index, other in enumerate(keys) if other in order[:rank]]
    later = [index for index, other in enumerate(keys) if other in order[rank:]]
    return earlier[-1] if earlier else later[0] if later else len(keys)


def after_insertion(address: Address, inserted: Address) -> Address:
    """The address that a value has once another was inserted."""
    depth = len(inserted) - 1
    if len(address) > depth and address[:depth] == inserted[:depth]:
        index = address[depth]
        if isinstance(index, int) and index >= int(inserted[depth]):
            return (*address[:depth], index + 1, *address[depth + 1 :])
    return address


def refuse_taken(address: Address, mapping: Mapping[str, Any], keys: list[str]) -> None:
    for key in keys:
        if key in mapping:
            raise Refused(f"{described(address[:-1])} already has the key '{key}'")


def node_at(reading: Reading, address: Address) -> Node:
    """Where a value was typed. One that is there only through an alias or a merge key is refused."""
    if not address:
        raise Refused("an address starts with the index of a document")
    data_at(reading.data, address)
    node = reading.document(int(address[0])).root
    for depth, step in enumerate(address[1:], 2):
        refuse_alias(reading, node, address[: depth - 1])
        if isinstance(step, int):
            node = node.children[step]
            continue
        found = next((child for child in node.children if _key(reading, address, child) == step), None)
        if found is None:
            line = _line(reading, next(child for child in node.children if child.is_merge))
            raise Refused(f"{described(address[:depth])} comes from the merge key '<<' on line {line}. Edit it as text")
        node = found
    return node


def refuse_alias(reading: Reading, node: Node, address: Address) -> None:
    if node.is_alias:
        raise Refused(
            f"{described(address)} is the alias '*{node.value}' on line {_line(reading, node)}, "
            "so an edit in it would change its anchor too. Edit it as text"
        )


def refuse_shared(reading: Reading, address: Address, changed: Node | None, removed: Node | None = None) -> None:
    """Refuse an edit within `changed`, or the loss of `removed`, if an alias elsewhere would be affected."""
    for alias, anchored in reading.document(int(address[0])).aliases:
        if changed and _is_within(changed, anchored):
            problem = "would change too"
        elif removed and _is_within(anchored, removed) and not _is_within(alias, removed):
            problem = "would lose its anchor"
        else:
            continue
        raise Refused(f"the alias '*{alias.value}' on line {_line(reading, alias)} {problem}. Edit it as text")


def _is_within(node: Node | None, outer: Node) -> bool:
    while node and node is not outer and node is not outer.key:
        node = node.parent
    return node is not None


def _key(reading: Reading, address: Address, node: Node) -> str | None:
    if node.key is None or node.is_merge:
        return None
    return dict(reading.document(int(address[0])).aliases)[node.key].value if node.key.is_alias else node.key.value


def _line(reading: Reading, node: Node) -> int:
    return Layout(reading.text).line_number(node.start)
