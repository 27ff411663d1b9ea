"""Version 3's way of naming keys and calling subtrees, rewritten as version 4's."""

from __future__ import annotations

import re
from collections.abc import Container

from treeai._tools.importer.elements import Element
from treeai._tools.importer.literals import boolean_in, key_in
from treeai._tools.importer.topics import Topic

SHARED_BLACKBOARD = "__shared_blackboard"
_NO_PORTS = ("ID", "name", "_description")
_OLD_POINTER = re.compile(r"\$(\{.+\})")


def upgrade(tree: Element, subtree_ids: Container[str]) -> None:
    """Rewrite a tree's nodes in place. A leaf whose tag is one of the `subtree_ids` is a call of that tree."""
    for element in tree.children[0].walk():
        attributes = element.attributes
        for name, text in attributes.items():
            if name not in _NO_PORTS and (pointer := _OLD_POINTER.fullmatch(text)):
                attributes[name] = pointer[1]
        if element.tag in subtree_ids and not element.children and "ID" not in attributes:
            attributes["ID"] = element.tag
            element.tag = "SubTree"
        if element.tag == "SubTree":
            _upgrade_call(element)


def _upgrade_call(call: Element) -> None:
    """Put a <SubTree>'s values in braces, since each names a key. Only <SubTreePlus> takes literals."""
    is_shared = boolean_in(call.attributes.get(SHARED_BLACKBOARD, "false"))
    for name, text in list(call.attributes.items()):
        if name in (*_NO_PORTS, SHARED_BLACKBOARD):
            continue
        if not text.strip():
            del call.attributes[name]
        elif is_shared or name == "__autoremap":
            del call.attributes[name]
            call.warn(Topic.UNUSED, f'{name}="{text}" is left out, since this SubTree ignores it in version 3')
        elif key_in(text, name) is None:
            call.attributes[name] = f"{{{text}}}"
        else:
            message = f"'{text}' is taken to mean the key '{key_in(text, name)}'"
            call.warn(Topic.VALUES, f"{message}. In version 3, a SubTree takes a key's name exactly as it is written")
