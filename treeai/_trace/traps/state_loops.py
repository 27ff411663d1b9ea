"""A state tree that goes round the same states on every tick."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from treeai._behavior.nodes.checks import is_surely_instant
from treeai._core.actors import Actor
from treeai._core.diagnostics import Code, some
from treeai._core.runtime import Removed, TurnEnded
from treeai._systems.states.chart import ResolvedTransition, StateNode
from treeai._systems.states.definitions import StateTree
from treeai._systems.states.trace import StateChanged
from treeai._trace.traps.detector import Clock, Detector
from treeai._world.inspection import Inspection

_FEWEST_TICKS = 8
_FEWEST_ROUNDS = 3


class _Move(NamedTuple):
    old: StateNode
    new: StateNode
    transition: ResolvedTransition | None
    cause: str

    def __str__(self) -> str:
        why = f"line {self.transition.at.line}: {self.cause}" if self.transition else self.cause
        return f"{_name(self.old)} -> {_name(self.new)} ({why})"


@dataclass(slots=True)
class _Streak:
    """The moves of one call of a tree, in ticks that follow each other. `repeats` is how many since a new one."""

    time: float
    moves: Counter[_Move] = field(default_factory=Counter)
    repeats: int = 0


class StateLoops(Detector):
    """Warns of a loop, unless it takes the time that it was given, only runs instant tasks in turn, or acts."""

    def __init__(self, inspection: Inspection, clock: Clock) -> None:
        super().__init__(inspection, clock)
        self.looping: set[Actor] = set()  # those that have been caught in a loop
        self._streaks: dict[Actor, dict[str, _Streak]] = {}

    def handlers(self) -> Mapping[type, Callable[[Any], None]]:
        return {StateChanged: self._note, TurnEnded: self._note_turn, Removed: self._forget}

    def start_over(self) -> None:
        self._streaks.clear()

    def _note_turn(self, event: TurnEnded) -> None:
        if event.has_acted:
            self._streaks.pop(event.actor, None)

    def _forget(self, event: Removed) -> None:
        self._streaks.pop(event.actor, None)
        self.looping.discard(event.actor)

    def _note(self, change: StateChanged) -> None:
        streaks = self._streaks.setdefault(change.actor, {})
        rule = change.transition and change.transition.definition
        if not (change.old_leaf and change.new_leaf) or (rule and (rule.after or rule.delay)):
            streaks.pop(change.call, None)
            return
        streak = streaks.get(change.call)
        now = self.clock.now(change.actor)
        if streak is None or not self.clock.is_recent(streak.time, change.actor):
            streak = streaks[change.call] = _Streak(now)
        move = _Move(change.old_leaf, change.new_leaf, change.transition, change.cause)
        is_same_turn = self.runtime.turn_based and streak.time == now  # the state tree itself ends a loop within one
        streak.time = now
        streak.repeats = streak.repeats + (not is_same_turn) if move in streak.moves else 0
        streak.moves[move] += 1
        if streak.repeats == max(_FEWEST_TICKS, _FEWEST_ROUNDS * len(streak.moves)):
            self._judge([move for move, count in streak.moves.items() if count > 1], change)

    def _judge(self, loop: list[_Move], change: StateChanged) -> None:
        if _is_deliberate(loop, change.tree):
            return
        self.looping.add(change.actor)
        if not self.is_new(frozenset(loop)):
            return
        written = [move.transition.at for move in loop if move.transition]
        message = f"'{change.tree.name}' goes round the same states on every tick: {some(map(str, loop), ', then ')}"
        self.warn(Code.STATE_LOOP, message, change.actor, min(written or [move.old.at for move in loop]))


def _is_deliberate(loop: list[_Move], tree: StateTree) -> bool:
    triggered = [move.transition.definition for move in loop if move.transition]
    triggered = [rule for rule in triggered if not rule.outcome]
    if all(move.old is move.new for move in loop) and all(rule.event for rule in triggered):
        return True  # one state polls, or answers each event
    tasks = (tree.chart.nodes[index] for move in loop for state in move.old.from_root for index in state.foreground)
    completes = all(move.old.foreground for move in loop)
    return not triggered and completes and all(map(is_surely_instant, tasks))


def _name(state: StateNode) -> str:
    return state.path or state.state.name
