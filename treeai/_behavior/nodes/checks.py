"""What can be told about a node without running it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from treeai._behavior.nodes.definitions import GATES, GUARDS, Node, Tree
from treeai._behavior.nodes.engine_nodes import constant_truth
from treeai._behavior.nodes.reading import FOREVER
from treeai._core.diagnostics import Code
from treeai._core.status import FAILURE, SUCCESS, Status
from treeai._language.schema.reader import Reader

_SUCCEEDS = frozenset({SUCCESS})
_FAILS = frozenset({FAILURE})
_CAN_REFUSE = frozenset(GUARDS + GATES)


def results(node: Node, known: dict[Node, frozenset[Status]]) -> frozenset[Status]:
    """The statuses that a node can finish with, given its children's. A doubtful one is included."""
    can = _own_results(node, known)
    given = node.modifiers
    if not given:
        return can
    if "timeout" in given:
        can |= _FAILS
    if given.get("attempts") == FOREVER:
        can -= _FAILS
    if given.get("repeat") == FOREVER:
        can -= _SUCCEEDS
    if not _CAN_REFUSE.isdisjoint(given):
        can |= _FAILS
    if "result" not in given:
        return can
    inverted = frozenset(FAILURE if status is SUCCESS else SUCCESS for status in can)
    return inverted if given["result"] == "invert" or not can else frozenset({Status(given["result"])})


def _own_results(node: Node, known: dict[Node, frozenset[Status]]) -> frozenset[Status]:
    traits = node.traits
    if traits.chain is None or not node.children:
        return frozenset(traits.results(node) if callable(traits.results) else traits.results)
    goes_on = traits.chain[0]
    can: frozenset[Status] = frozenset()
    for child in node.children:
        can |= known[child] - {goes_on}
        if goes_on not in known[child]:
            return can
    return can | {goes_on}


def warn_of_dead_branches(reader: Reader) -> None:
    known: dict[Node, frozenset[Status]] = {}
    for node in reversed(reader.nodes):  # children first
        known[node] = results(node, known)
        for key in GUARDS:
            if key in node.modifiers and constant_truth(node.modifiers[key]) is False:
                message = f"this branch can never run: its '{key}' is always false"
                reader.warn(Code.DEAD_BRANCH, node.written.where(key), message)
        if node.ends_turn and any(inner.traits.gates_orders for inner in nodes_run_by([node])):
            message = "orders can never run here: this ends the turn before they begin. Put 'ends_turn' in the command"
            reader.warn(Code.DEAD_BRANCH, node.at, message)
        if chain := node.traits.chain:
            goes_on = chain[0]
            for child, following in zip(node.children, node.children[1:], strict=False):
                if goes_on not in known[child]:
                    never = "succeeds" if goes_on is SUCCESS else "fails"
                    message = f"this branch can never run: '{child.name}', before it, never {never}"
                    reader.warn(Code.DEAD_BRANCH, following.at, message)
                    break
                if chain == (SUCCESS, True) and child.ends_turn and "result" not in child.modifiers:
                    cause = f"'{child.name}', before it, ends each turn, and a reactive sequence then starts over"
                    reader.warn(Code.DEAD_BRANCH, following.at, f"this branch can never run: {cause}")
                    break


def check_instant(nodes: Iterable[Node], role: str, reader: Reader) -> None:
    for root in nodes:
        if slow := _first_long(root, set()):
            inside = "" if slow is root else f" ('{slow.kind}', at {slow.at})"
            cause = "".join(f", because of '{key}'" for key in ("repeat", "attempts") if key in slow.modifiers)
            reader.error(root.at, f"{role} must be instant, but '{root.kind}'{inside} can keep running{cause}")
        elif action := next((node for node in nodes_run_by([root]) if node.ends_turn), None):
            advice = "Move it among the tasks, or give it 'ends_turn: false'"
            reader.error(root.at, f"{role} cannot be an action, but '{action.kind}' ends the turn. {advice}")


def is_surely_instant(root: Node) -> bool:
    """Whether a node always finishes in the tick that it enters. A game's control node or a mock may not."""
    return not any(map(_may_keep_running, nodes_run_by([root])))


def nodes_run_by(roots: Iterable[Node]) -> Iterator[Node]:
    """Some nodes, their children and so on down, also through the subtrees whose names are known."""
    waiting = list(roots)
    called: set[Tree] = set()
    while waiting:
        node = waiting.pop()
        yield node
        waiting += node.children
        if (tree := node.callee) and tree not in called:
            called.add(tree)
            waiting.append(tree.root)


def _may_keep_running(node: Node) -> bool:
    if "repeat" in node.modifiers or "attempts" in node.modifiers or node.traits.keeps_running or not node.extension:
        return True
    if node.traits.calls:
        return node.callee is None
    return not (node.traits.keyword if node.extension.has_children else node.extension.instant)


def _first_long(root: Node, seen: set[Node]) -> Node | None:
    waiting = [root]
    while waiting:
        for node in waiting.pop().walk():
            tree = node.callee
            extension = node.extension
            if "repeat" in node.modifiers or "attempts" in node.modifiers or node.traits.keeps_running:
                return node
            if tree and tree.root not in seen:
                seen.add(tree.root)
                waiting.append(tree.root)
            elif extension and not node.traits.calls and not (extension.instant or extension.has_children):
                return node
    return None
