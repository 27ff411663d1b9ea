"""A long task that is interrupted and entered again, over and over, without finishing."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from treeai._behavior.nodes.checks import nodes_run_by
from treeai._behavior.nodes.definitions import Node
from treeai._behavior.running.trace import TaskEnded
from treeai._core.actors import Actor, Order, Position
from treeai._core.diagnostics import Code
from treeai._core.runtime import OrderEnded, Removed
from treeai._core.status import FAILURE, INTERRUPTED, SUCCESS, Status
from treeai._systems.states.trace import StateChanged
from treeai._trace.traps.detector import Clock, Detector
from treeai._world.inspection import Inspection, tree_of

_FEWEST_RESTARTS = 10
_FEWEST_ONCE_FINISHED = 50  # for a task that this actor has got to the end of before
_LONGEST_GAP = 5.0  # seconds or turns between two interruptions. After more, the actor has only changed its mind again
_FLICKER = 2  # ticks between two interruptions, within which nothing excuses them


@dataclass(slots=True)
class _Streak:
    """The interruptions of one task in a row, and how things stood at the last."""

    count: int
    time: float
    position: Position | None
    successes: int


@dataclass(slots=True)
class _History:
    """What one actor's tasks have done. `cut_orders` has its last two direct orders that were replaced."""

    streaks: dict[Node, _Streak] = field(default_factory=dict)
    finished: set[Node] = field(default_factory=set)
    successes: int = 0
    cut_orders: tuple[str, ...] = ()


class TaskRestarts(Detector):
    """Counts each task's interruptions, apart from those that the assets ask for, as with `timeout` or `after`."""

    def __init__(self, inspection: Inspection, clock: Clock, looping: Container[Actor]) -> None:
        super().__init__(inspection, clock)
        self._looping = looping  # for these, the warning of the loop says more
        self._histories: dict[Actor, _History] = {}
        self._nodes_in = cache(lambda node: frozenset(nodes_run_by([node])))

    def handlers(self) -> Mapping[type, Callable[[Any], None]]:
        return {
            TaskEnded: self._note_task,
            StateChanged: self._note_change,
            OrderEnded: self._note_order,
            Removed: self._forget,
        }

    def start_over(self) -> None:
        for history in self._histories.values():
            history.streaks.clear()

    def _forget(self, event: Removed) -> None:
        self._histories.pop(event.actor, None)

    def _note_task(self, event: TaskEnded) -> None:
        history = self._histories.get(event.actor) or self._histories.setdefault(event.actor, _History())
        if event.outcome is INTERRUPTED:
            self._count(event.node, event.actor, history)
        elif event.is_control:
            self._excuse([event.node], history)
        else:
            history.streaks.pop(event.node, None)
            history.finished.add(event.node)
            history.successes += event.outcome is SUCCESS

    def _note_change(self, change: StateChanged) -> None:
        history = self._histories.get(change.actor)
        rule = change.transition and change.transition.definition
        if history is None or change.old_leaf is None or change.cause == "interrupted":
            return
        has_completed = bool(rule.outcome) if rule else "ended in" in change.cause
        history.successes += has_completed
        if history.streaks and (has_completed or (rule and (rule.after or rule.delay))):
            self._excuse((task for state in change.old_leaf.from_root for task in state.state.tasks), history)

    def _note_order(self, event: OrderEnded) -> None:
        """A plan's orders have a detector of their own, and a direct order counts only if it keeps coming back."""
        order = event.order
        history = self._histories.get(order.unit)
        run = tree_of(order)
        if history is not None and run is not None and not (order.owner is None and _comes_back(order, history)):
            self._excuse([run], history)

    def _excuse(self, roots: Iterable[Node], history: _History) -> None:
        for root in roots if history.streaks else ():
            for node in history.streaks.keys() & self._nodes_in(root):
                del history.streaks[node]

    def _count(self, node: Node, actor: Actor, history: _History) -> None:
        if _is_meant_to_be_interrupted(node):
            return
        position = _position_of(actor)
        last = history.streaks.get(node)
        count = last.count + 1 if last and self._goes_on(last, node, actor, position, history) else 1
        history.streaks[node] = _Streak(count, self.clock.now(actor), position, history.successes)
        fewest = _FEWEST_ONCE_FINISHED if node in history.finished else _FEWEST_RESTARTS
        if count == fewest and actor not in self._looping and self.is_new(node):
            message = (
                f"{node.name} has been interrupted {count} times in a row, and starts over each time without "
                f"finishing. {_advice(node)}"
            )
            self.warn(Code.TASK_RESTARTS, message, actor, node.at)

    def _goes_on(self, last: _Streak, node: Node, actor: Actor, position: Position | None, history: _History) -> bool:
        """Whether an interruption continues a streak: it comes soon, and the actor has got nowhere meanwhile."""
        if self.clock.is_recent(last.time, actor, _FLICKER):  # but a single turn of an action may be a whole step
            return not (self.runtime.turn_based and node.ends_turn and position != last.position)
        if self.clock.now(actor) - last.time > _LONGEST_GAP:
            return False
        displacers = _reactive_chains_above(node)
        if SUCCESS in displacers:
            return True  # the earlier steps of a reactive sequence succeed again and again, which is the trap
        has_moved = position != last.position and not node.traits.keyword  # a `wait` keeps nothing by moving
        return not (has_moved or FAILURE in displacers or history.successes > last.successes)


def _comes_back(order: Order, history: _History) -> bool:
    earlier = history.cut_orders
    history.cut_orders = (*earlier[-1:], str(order))
    return order.status is INTERRUPTED and str(order) in earlier


def _is_meant_to_be_interrupted(node: Node) -> bool:
    return not node.traits.results or node.traits.hears_events


def _position_of(actor: Actor) -> Position | None:
    try:
        return actor.position
    except Exception:  # a game's body may have none, and watching must not fail where the game does not
        return None


def _reactive_chains_above(node: Node) -> set[Status]:
    """The `goes_on` status of each reactive sequence or selector in which the node has earlier siblings."""
    found = set()
    while parent := node.parent:
        chain = parent.traits.chain
        if chain and chain[1] and node is not parent.children[0]:
            found.add(chain[0])
        node = parent
    return found


def _advice(node: Node) -> str:
    displacers = _reactive_chains_above(node)
    if SUCCESS in displacers:
        return "A reactive_sequence runs its earlier children again on every tick: is a plain sequence meant?"
    if FAILURE in displacers:
        return (
            "A long task in an earlier branch of the reactive_selector interrupts it, even by failing at once. "
            "Put a check before that task, as a 'while' or an instant task; or give this one 'uninterruptible: true'"
        )
    return "To let it finish, give it 'uninterruptible: true', or give the transition into its state 'reenter: false'"
