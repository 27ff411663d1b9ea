"""Telling py_trees' XML from BehaviorTree.CPP's, and rewriting it in the spelling that the importer reads."""

from __future__ import annotations

from collections import Counter
from typing import Literal

from treeai._core.diagnostics import asset_error
from treeai._tools.importer.elements import Element
from treeai._tools.importer.literals import Text, key_in
from treeai._tools.importer.topics import Topic

Dialect = Literal["btcpp", "py_trees"]

COMPOSITES = ("Sequence", "Selector", "Fallback", "Parallel")
DECORATORS = (
    *("Inverter", "Repeat", "Retry", "Timeout", "OneShot", "Condition", "ForEach", "EternalGuard"),
    *("FailureIsRunning", "FailureIsSuccess", "RunningIsFailure", "RunningIsSuccess"),
    *("SuccessIsFailure", "SuccessIsRunning", "Count", "PassThrough", "StatusToBlackboard"),
)
_SPELLINGS = {tag.lower(): tag for tag in (*COMPOSITES, *DECORATORS, "SubTree")} | {"subtreeplus": "SubTree"}
_IN_BOTH = ("Sequence", "Fallback", "Parallel", "Inverter", "Repeat", "Timeout")
# BehaviorTree.CPP refuses these attributes on its own nodes.
_PY_TREES_ATTRIBUTES = {
    "Sequence": "memory",
    "Fallback": "memory",
    "Parallel": "policy",
    "Repeat": "num_success",
    "Timeout": "duration",
}
_BTCPP_PARENTS = ("Reactive", "Force", "SequenceStar", "SequenceWithMemory", "RetryUntil", "KeepRunningUntilFailure")
_BTCPP_ATTRIBUTES = {"num_cycles", "msec", "success_count", "failure_count", "success_threshold", "threshold"}


def dialect_of(root: Element) -> Dialect | None:
    """Whose file it is, by what only one of the two libraries writes. None if it could be either's."""
    if any(is_import(element) and element.attributes.keys() & {"src", "file"} for element in root.children):
        return "py_trees"
    trees = [element for element in root.children if element.tag == "BehaviorTree"]
    parents = [node for tree in trees for node in tree.walk() if node.children and node is not tree]
    if any(_PY_TREES_ATTRIBUTES.get(node.tag) in node.attributes for node in parents):
        return "py_trees"
    if _is_of_btcpp(root, parents):
        return "btcpp"
    # Only now, since BehaviorTree.CPP could have a custom node of such a name.
    return "py_trees" if any(node.tag.lower() in _SPELLINGS and node.tag not in _IN_BOTH for node in parents) else None


def _is_of_btcpp(root: Element, parents: list[Element]) -> bool:
    return (
        "BTCPP_format" in root.attributes
        or any(element.tag in ("TreeNodesModel", "include") for element in root.children)
        or any(node.tag.startswith(_BTCPP_PARENTS) for node in parents)
        or any(node.tag in _IN_BOTH and node.attributes.keys() & _BTCPP_ATTRIBUTES for node in parents)
        or any(node.tag in ("Action", "Condition") and "ID" in node.attributes for node in root.walk())
    )


def is_import(element: Element) -> bool:
    return element.tag.lower() in ("import", "include")


def respell(tree: Element) -> None:
    """Rewrite a tree of py_trees in place. Its parser ignores the case of its own tags, and has no key `=`."""
    for element in tree.walk():
        spelling = _SPELLINGS.get(element.tag.lower())
        if spelling and (element.children or spelling not in DECORATORS):  # or else it is a leaf of the user's
            element.tag = spelling
        for name, text in element.attributes.items():
            braces = text.count("{") + text.count("}")
            if braces and name not in ("name", "ID") and (braces != 2 or key_in(text, name) != text[1:-1]):
                raise asset_error(f'py_trees refuses {name}="{text}": braces go only around a key\'s name', element.at)
            if text == "=":
                element.attributes[name] = Text(text)
    calls = [element for element in tree.walk() if element.tag == "SubTree" and "name" in element.attributes]
    names = Counter(call.attributes["name"] for call in calls)
    for call in calls:
        if names[call.attributes["name"]] > 1:
            call.warn(Topic.VALUES, "in py_trees, subtrees of one name share their keys. Here each has its own")
