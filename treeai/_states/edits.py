"""Where the active states, the timers and the history of a running state tree are in an edited one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from treeai._behavior.edits import Moves
from treeai._core.actor import Actor
from treeai._core.patch import Patch
from treeai._core.status import SUCCESS
from treeai._states.chart import Chart, StateNode
from treeai._states.steps import RESCORE, Activation, after_timer


def carry_activations(
    active: Sequence[Activation], old: Chart, moves: Moves, patch: Patch, actor: Actor
) -> list[Activation]:
    """The activations of the states that are still in their places, from the root down."""
    added = set(moves.added)
    kept: list[Activation] = []
    state: StateNode = patch.successor(old.root)
    for was in active:
        if not patch.stays(old.states[was.state]):
            patch.losses.note(f"the active state '{old.states[active[-1].state].path}' is gone", state.at, actor)
            break
        state = patch.successor(old.states[was.state])
        unfinished = sorted([*moves.kept(was.unfinished), *added.intersection(state.tasks)])
        was_cut_short = any(index not in moves.places for index in was.unfinished)
        is_done = was_cut_short and state.foreground and state.foreground.isdisjoint(unfinished)
        timers = {}
        for key, timer in was.timers.items():
            transition = None if key == RESCORE else old.transitions[key if key >= 0 else after_timer(key)]
            new = patch.successor(transition) if transition and patch.stays(transition) else None
            if key == RESCORE:
                timers[key] = timer
            elif key < 0:
                timers |= {after_timer(new.index): timer} if new and "after" not in patch.changes(transition) else {}
            elif new and new.definition.delay is not None:
                timers[new.index] = timer
            else:
                patch.losses.note(f"the delay of a transition from '{state.title}' is dropped", state.at, actor)
        kept.append(
            Activation(
                state.index, was.since, was.event, unfinished, was.result or (SUCCESS if is_done else None), timers
            )
        )
    return kept


def carry_history(history: Mapping[str, str | None], old: Chart, patch: Patch) -> dict[str, str | None]:
    """For each state with `history`, the leaf to go back to, if that is still below it."""
    kept: dict[str, str | None] = {}
    for paths in history.items():
        state, leaf = (patch.successor(old.by_path.get(path)) if path is not None else None for path in paths)
        if state and leaf and state in leaf.from_root:
            kept[state.path] = leaf.path
    return kept
