"""A state tree with its names resolved: what the machine runs and the graphs draw."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from treeai._behavior.nodes.definitions import Node, Siblings, step
from treeai._behavior.running.decisions import Kind, Question
from treeai._behavior.running.lowering import periods
from treeai._core.actors import matches
from treeai._core.diagnostics import Location, listed, unknown
from treeai._core.runtime import Event

if TYPE_CHECKING:
    from treeai._systems.states.definitions import State, StateTree, Transition


@dataclass(eq=False, repr=False)
class StateNode:
    """A state in its place. `tasks` and `foreground` are indices into the chart's nodes."""

    index: int
    state: State | StateTree
    parent: StateNode | None
    tasks: range
    foreground: frozenset[int]
    children: list[StateNode] = field(default_factory=list)
    transitions: list[ResolvedTransition] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.from_root: tuple[StateNode, ...] = (*self.parent.from_root, self) if self.parent else (self,)
        self.depth = len(self.from_root) - 1
        self.path = "/".join(node.state.name for node in self.from_root[1:])
        self.task_list = list(self.tasks)

    @property
    def id(self) -> str:
        """Unique in a project, as `tree:guard[Combat/Attack]`."""
        path = "/".join(step(node.state.name) for node in self.from_root[1:])
        return f"tree:{step(self.from_root[0].state.name)}[{path}]"

    @property
    def at(self) -> Location:
        return self.state.written.where("name")

    @property
    def title(self) -> str:
        return self.path or self.state.name

    @cached_property
    def questions(self) -> dict[str, Question]:
        """What it decides: its `if`, `score` and `weight`, and the `selection` of a child."""
        state = self.state
        rules: dict[Kind, Any] = {"if": state.if_, "selection": None}
        rules |= {key: getattr(state, key, None) for key in ("score", "weight")}
        places = {kind: state.written.where(kind) if state.written.get(kind) else self.at for kind in rules}
        return {kind: Question(kind, self.id, self.title, places[kind], rule) for kind, rule in rules.items()}

    @property
    def can_be_leaf(self) -> bool:
        """Whether selection stops here."""
        return not self.children or self.state.select == "self"

    @property
    def rescores(self) -> bool:
        """Whether it reads its children's scores again while one is active."""
        return self.state.rescore is not None and self.state.select == "utility"

    @cached_property
    def rescored(self) -> list[tuple[StateNode, StateNode]]:
        """The states above it that rescore, outermost first, each with its child that leads here."""
        return [(parent, child) for parent, child in pairwise(self.from_root) if parent.rescores]

    def defers(self, event: Event) -> bool:
        """Whether an event is kept while this state is the active leaf."""
        return any(matches(event.tag, tag) for node in self.from_root for tag in node.state.defer)

    @cached_property
    def triggered(self) -> list[ResolvedTransition]:
        """The triggered transitions that apply while this state is the active leaf, in the order of trying."""
        inherited = (transition for node in reversed(self.from_root) for transition in node.transitions)
        return _by_priority(transition for transition in inherited if not transition.definition.outcome)

    @cached_property
    def completions(self) -> list[ResolvedTransition]:
        """The outcome transitions that answer this state's completion: its own, then its ancestors'."""
        own = _by_priority(transition for transition in self.transitions if transition.definition.outcome)
        return own + self.parent.completions if self.parent else own

    @cached_property
    def timed(self) -> list[ResolvedTransition]:
        """While this is the active leaf: the triggered transitions whose conditions must hold for a while."""
        return [one for one in self.triggered if one.definition.delay is not None and not one.definition.event]

    def __repr__(self) -> str:
        return f"<State {self.title}>"


@dataclass(eq=False)
class ResolvedTransition:
    """A transition between its states. `target` is None if it finishes the tree, or is internal.

    `actions` are the indices of its `do` among the chart's nodes.
    """

    index: int
    definition: Transition
    source: StateNode
    target: StateNode | None
    actions: range

    def __post_init__(self) -> None:
        given = self.definition
        # Or else `{if: hurt, to: Heal}` on the root would restart Heal every tick.
        is_bare = not given.event and given.after is None
        is_declined = given.written.get("reenter") is not None
        self.spares_active_target = not (given.reenter or given.outcome) and (is_bare or is_declined)

    @property
    def at(self) -> Location:
        return self.definition.written.at

    @property
    def id(self) -> str:
        """Its state's id and its number there, as `tree:guard[Patrol]#2`."""
        return f"{self.source.id}#{self.source.transitions.index(self) + 1}"

    @cached_property
    def question(self) -> Question:
        given = self.definition
        goal = f"to {self.target.path}" if self.target else f"to {given.finish}" if given.finish else "that only acts"
        return Question("transition", self.id, f"from {self.source.title} {goal}", self.at, given.if_)

    def first_entered(self, leaf: StateNode) -> int:
        """The depth of the outermost state that the transition enters from `leaf`. Its target is always entered."""
        assert self.target is not None
        depth = min(self.target.depth, leaf.depth + 1)
        while depth and self.target.from_root[depth - 1] is not leaf.from_root[depth - 1]:
            depth -= 1
        return depth


class Chart:
    """The states and transitions of one state tree, numbered, with all its nodes in one list."""

    def __init__(self, tree: StateTree) -> None:
        self.tree = tree
        self.periods = periods(tree.evaluators)
        self.states: list[StateNode] = []  # parents first, in file order
        self.transitions: list[ResolvedTransition] = []
        self.problems: list[tuple[Location, str]] = []
        self._nodes = list(tree.evaluators)
        self._actions: dict[Transition, range] = {}
        self._place_actions(tree)
        self.actions = self._nodes[len(tree.evaluators) :]  # the nodes under `do`
        self._by_ending: dict[str, list[StateNode]] = {}
        self.root = self._place(tree, None)
        self.nodes: tuple[Node, ...] = tuple(self._nodes)
        for node in self.states:
            for transition in node.state.transitions:
                self._connect(node, transition)

    @cached_property
    def by_path(self) -> dict[str, StateNode]:
        return {state.path: state for state in self.states}

    @cached_property
    def has_history(self) -> bool:
        return any(node.state.history for node in self.states)

    def _place_actions(self, state: State | StateTree) -> None:
        for transition in state.transitions:
            self._actions[transition] = range(len(self._nodes), len(self._nodes) + len(transition.do))
            self._nodes.extend(transition.do)
        for child in state.states:
            self._place_actions(child)

    def _place(self, state: State | StateTree, parent: StateNode | None) -> StateNode:
        tasks = range(len(self._nodes), len(self._nodes) + len(state.tasks))
        self._nodes.extend(state.tasks)
        foreground = frozenset(i for i in tasks if not self._nodes[i].modifiers.get("background", bool(state.states)))
        node = StateNode(len(self.states), state, parent, tasks, foreground)
        self.states.append(node)
        actions = (action for transition in state.transitions for action in transition.do)
        Siblings(node.id, (*state.tasks, *(self.tree.evaluators if parent is None else ()), *actions))
        for ending in _endings(node.path):
            self._by_ending.setdefault(ending, []).append(node)
        node.children = [self._place(child, node) for child in state.states]
        return node

    def _connect(self, source: StateNode, transition: Transition) -> None:
        try:
            target = None if transition.to is None else self.find(transition.to, source)
        except LookupError as error:
            self.problems.append((transition.written.where("to"), str(error)))
            return
        actions = self._actions[transition]
        self.transitions.append(ResolvedTransition(len(self.transitions), transition, source, target, actions))
        source.transitions.append(self.transitions[-1])

    def find(self, name: str, source: StateNode | None = None) -> StateNode:
        if name == "next" and source:
            siblings = source.parent.children if source.parent else [source]
            if siblings[-1] is source:
                raise LookupError(f"'next' leads nowhere: '{source.state.name}' has no next sibling")
            return siblings[siblings.index(source) + 1]
        path = "/".join(part.strip() for part in name.split("/"))
        matches = self.named(path)
        exact = [node for node in matches if node.path == path]
        if not matches:
            raise LookupError(
                unknown("state", name, (e for e in self._by_ending if e.count("/") == path[1:].count("/")))
            )
        if len(matches) > 1 and not exact:
            raise LookupError(f"the state '{name}' is ambiguous. Write {listed(node.path for node in matches)}")
        return (exact or matches)[0]

    def named(self, path: str) -> list[StateNode]:
        """Find the states whose paths end with `path`. With a leading '/', the whole path must match."""
        if path.startswith("/"):
            return [node for node in self._by_ending.get(path[1:], []) if node.path == path[1:]]
        return self._by_ending.get(path, [])


def _by_priority(transitions: Iterable[ResolvedTransition]) -> list[ResolvedTransition]:
    return sorted(transitions, key=lambda transition: -transition.definition.priority)


def _endings(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.partition("/")[2]
