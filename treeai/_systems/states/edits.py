"""Where the active states, the timers and the history of a running state tree are in an edited one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

from treeai._behavior.saves_and_edits.edits import Moves
from treeai._core.actors import Actor
from treeai._core.runtime import Patch
from treeai._core.status import SUCCESS
from treeai._systems.states.chart import Chart, StateNode
from treeai._systems.states.steps import RESCORE, Activation, after_timer

_PLACE = attrgetter("path", "can_be_leaf", "task_list", "foreground", "state.history", "state.rescore")
_TIMED = ("after", "delay", "event", "outcome")  # the keys of a transition that its timers depend on


def keeps_places(old: Chart, new: Chart, moves: Moves, patch: Patch) -> bool:
    """Whether active states, timers and history all mean what they did, as when an edit has only tuned a condition."""
    if (old, new) not in patch.edits:
        patch.edits[old, new] = (
            moves.is_identity
            and len(old.states) == len(new.states)
            and len(old.transitions) == len(new.transitions)
            and all(
                patch.successor(was) is now
                and patch.stays(was)
                and not patch.is_in_doubt(was, False)
                and _PLACE(was) == _PLACE(now)
                for was, now in zip(old.states, new.states, strict=True)
            )
            and all(
                patch.successor(was) is now and patch.stays(was) and patch.changes(was).isdisjoint(_TIMED)
                for was, now in zip(old.transitions, new.transitions, strict=True)
            )
        )
    return bool(patch.edits[old, new])


def carry_activations(
    active: Sequence[Activation], old: Chart, moves: Moves, patch: Patch, actor: Actor
) -> list[Activation]:
    """The activations of the states that are still in their places, from the root down."""
    added = set(moves.added)
    kept: list[Activation] = []
    state: StateNode = patch.successor(old.root)
    for was in active:
        if not patch.stays(old.states[was.state]):
            path = old.states[active[-1].state].path
            patch.losses.note(f"the active state '{path}' is gone or has moved", state.at, actor)
            break
        state = patch.successor(old.states[was.state])
        unfinished = sorted([*moves.kept(was.unfinished), *added.intersection(state.tasks)])
        was_cut_short = any(index not in moves.places for index in was.unfinished)
        is_done = was_cut_short and state.foreground and state.foreground.isdisjoint(unfinished)
        timers: dict[int, Any] = {}
        for key, timer in was.timers.items():
            transition = None if key == RESCORE else old.transitions[key if key >= 0 else after_timer(key)]
            new = patch.successor(transition) if transition and patch.stays(transition) else None
            if key == RESCORE:
                period = state.state.rescore
                is_tuned = isinstance(period, float) and period != old.states[was.state].state.rescore
                timers |= {} if is_tuned else {key: timer}
            elif key < 0:
                timers |= {after_timer(new.index): timer} if new and "after" not in patch.changes(transition) else {}
            elif (
                new and new.definition.delay is not None and patch.changes(transition).isdisjoint(("event", "outcome"))
            ):
                timers[new.index] = timer
            else:
                patch.losses.note(f"the delay of a transition from '{state.title}' is dropped", state.at, actor)
        kept.append(
            Activation(
                state.index, was.since, was.event, unfinished, was.result or (SUCCESS if is_done else None), timers
            )
        )
    return kept


def carry_history(history: Mapping[str, str | None], old: Chart, patch: Patch, actor: Actor) -> dict[str, str | None]:
    """For each state with `history`, the state to go back to: the same leaf, or the nearest above it that is left."""
    kept: dict[str, str | None] = {}
    for path, leaf_path in history.items():
        state = patch.successor(old.by_path.get(path))
        leaf = None if leaf_path is None else old.by_path.get(leaf_path)
        if not (state and state.state.history and leaf):
            continue
        heirs = [None if patch.is_in_doubt(one, False) else patch.successor(one) for one in leaf.from_root]
        below = [heir for heir in heirs if heir and state in heir.from_root]
        kept[state.path] = below[-1].path if below else None
        if heirs[-1] not in below:
            patch.losses.note(f"'{state.title}' cannot go back to '{leaf.path}', which is gone", state.at, actor)
    return kept
