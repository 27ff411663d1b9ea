"""Mistakes in the shape of a state tree."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from treeai._behavior.nodes.checks import is_surely_instant
from treeai._behavior.nodes.composites import check_margin
from treeai._core.diagnostics import Code
from treeai._core.reachability import reachable
from treeai._language.schema.reader import Reader
from treeai._systems.states.chart import Chart, ResolvedTransition, StateNode

_USUAL_TICK = 0.1  # a transition that waits no longer than this is tried before its state's completion is answered


def check_chart(chart: Chart, reader: Reader) -> None:
    for at, message in chart.problems:
        reader.error(at, message)
    if not (chart.tree.states or chart.tree.tasks or chart.tree.evaluators or reader.errors):
        reader.error(chart.tree.at, "a state tree needs 'states' or 'tasks'")
    for node in chart.states:
        _check_children(node, reader)
    if not reader.errors:
        _warn_of_unreachable(chart, reader)
        _warn_of_idle_transitions(chart, reader)
        _warn_of_nearer_namesakes(chart, reader)
        reader.later.append(lambda: _warn_of_instant_states(chart, reader))  # once the subtrees are known


def _check_children(parent: StateNode, reader: Reader) -> None:
    written = parent.state.written
    check_margin(written, reader)
    if (entry := written.get("rescore")) and parent.state.select != "utility":
        reader.warn(Code.NO_EFFECT, entry.key_at, "'rescore' has no effect unless this state has 'select: utility'")
    if parent.state.history and not parent.children:
        reader.warn(Code.NO_EFFECT, written.where("history"), "'history' has no effect on a state without 'states'")
    seen: dict[str, StateNode] = {}
    for child in parent.children:
        first = seen.setdefault(child.state.name, child)
        if first is not child:
            reader.error(
                child.at, f"duplicate state '{child.state.name}': its sibling on line {first.at.line} has that name"
            )
        for key, mode in (("weight", "random"), ("score", "utility")):
            if (entry := child.state.written.get(key)) and parent.state.select != mode:
                reader.warn(
                    Code.NO_EFFECT, entry.key_at, f"'{key}' has no effect unless the parent state has 'select: {mode}'"
                )


def _warn_of_idle_transitions(chart: Chart, reader: Reader) -> None:
    # The root's own completion ends the tree, and takes no transition.
    can_complete = {above for node in chart.states[1:] if node.foreground for above in node.from_root}
    for transition in chart.transitions:
        given = transition.definition
        where = transition.definition.written.where
        if given.event and given.event.lower() in ("success", "failure"):
            advice = f"For a state's result, write 'outcome: {given.event}'"
            reader.warn(
                Code.OUTCOME_AS_EVENT, where("event"), f"this waits for an event named '{given.event}'. {advice}"
            )
        if given.outcome and transition.source not in can_complete:
            reason = "no state in or under its own has a foreground task to complete"
            reason = "the root's own completion ends the tree" if transition.source.foreground else reason
            reader.warn(Code.DEAD_TRANSITION, where("outcome"), f"this transition can never be taken: {reason}")
        if transition.spares_active_target and transition.target in transition.source.from_root:
            reason = f"'{given.to}' is always active here. To restart it, add 'reenter: true'"
            reader.warn(Code.DEAD_TRANSITION, where("to"), f"this transition can never be taken: {reason}")


def _warn_of_nearer_namesakes(chart: Chart, reader: Reader) -> None:
    """Warn when a `to` means a top-level state, but the transition's own branch has a state of that name too."""
    for transition in chart.transitions:
        name = transition.definition.to
        branch = transition.source.from_root[1:2]
        for other in chart.named(name) if name and branch else ():
            if other is not transition.target and other.from_root[1:2] == branch:
                message = f"'{name}' means the state at the top here. Write '/{name}' for that one, or '{other.path}'"
                reader.warn(Code.AMBIGUOUS_STATE, transition.definition.written.where("to"), message)


def _warn_of_instant_states(chart: Chart, reader: Reader) -> None:
    for transition in chart.transitions:
        if (key := _waiting_key(transition)) and (instant := _cut_short_by(transition, chart)):
            written = transition.definition.written.value[key]
            message = (
                f"the state '{instant.path or instant.state.name}' completes at once, before "
                f"'{key}: {written.inline()}' can fire. To stay in it, give its instant tasks 'background: true'"
            )
            reader.warn(Code.INSTANT_STATE, written.at, message)


def _waiting_key(transition: ResolvedTransition) -> str | None:
    """Return "after" or "delay" if that key makes the transition wait longer than a tick in its state."""
    given = transition.definition
    times = {"after": given.after, "delay": None if given.outcome else given.delay}
    return next(
        (key for key, time in times.items() if time and not (type(time) is float and time <= _USUAL_TICK)), None
    )


def _cut_short_by(transition: ResolvedTransition, chart: Chart) -> StateNode | None:
    """Find a state that always completes at once, and so ends the transition's state before it can fire."""
    source = state = transition.source
    while not _completes_at_once(state, chart):
        choices = list(islice(_candidates(state), 2))
        if len(choices) != 1 or choices[0].transitions or state is chart.root:
            return None
        state = choices[0]
    is_kept = source is not chart.root and any(_stays_in(source, answer) for answer in state.completions)
    return None if is_kept or _may_hold(source, chart) else state


def _completes_at_once(state: StateNode, chart: Chart) -> bool:
    instant = [is_surely_instant(chart.nodes[index]) for index in state.foreground]
    return any(instant) and (all(instant) or state.state.complete == "any")


def _stays_in(state: StateNode, answer: ResolvedTransition) -> bool:
    """Whether an outcome transition can leave a state active."""
    goes_below = answer.target is not None and state in answer.target.from_root[:-1]
    return goes_below or answer.definition.is_internal or answer.definition.delay is not None


def _may_hold(state: StateNode, chart: Chart) -> bool:
    """Whether a task beside the instant ones may be uninterruptible, which puts the completion off."""
    tasks = (chart.nodes[index] for above in state.from_root for index in above.tasks)
    return any("uninterruptible" in node.modifiers for task in tasks for node in task.walk())


def _always_selectable(node: StateNode) -> bool:
    return node.state.if_ is None and (node.can_be_leaf or any(map(_always_selectable, _candidates(node))))


def _candidates(node: StateNode) -> Iterator[StateNode]:
    """The children that selection can pick."""
    select = node.state.select
    for child in node.children if select != "self" else ():
        if select != "random" or getattr(child.state, "weight", 1) != 0:
            yield child
        if select == "in_order" and child is not node.children[-1] and _always_selectable(child):
            return


def _warn_of_unreachable(chart: Chart, reader: Reader) -> None:
    # A transition into a child makes its parent active without selecting from it, so the two are kept apart.
    leads_to: dict[tuple[str, StateNode], list[tuple[str, StateNode]]] = {}
    for node in chart.states:
        leads_to["selected", node] = [("active", node), *(("selected", child) for child in _candidates(node))]
        leads_to["active", node] = [("selected", r.target) for r in node.transitions if r.target]
        leads_to["active", node] += [("active", node.parent)] if node.parent else []
    reached = reachable([("selected", chart.root)], leads_to.__getitem__)
    for node in chart.states:
        if ("active", node) not in reached and ("active", node.parent) in reached:
            message = (
                f"nothing reaches the state '{node.path}': no transition leads to it, and selection never picks it"
            )
            reader.warn(Code.UNREACHABLE_STATE, node.at, message)
