"""State trees as they are written."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

from treeai._behavior.nodes.checks import check_instant
from treeai._behavior.nodes.cooldown_and_max_runs import TIME_OR_RANGE
from treeai._behavior.nodes.definitions import Node, Tree
from treeai._behavior.nodes.reading import SOME_NODES, InstantNodes, NodeType
from treeai._behavior.nodes.traits import NodeTraits
from treeai._core.diagnostics import DEEPEST
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.scope import Scope
from treeai._language.schema.catalog import Extension
from treeai._language.schema.containers import ListOf
from treeai._language.schema.fields import Checked
from treeai._language.schema.hints import record_of
from treeai._language.schema.reader import Reader, TooLarge
from treeai._language.schema.scalars import Name, Number, Seconds, Tag
from treeai._language.schema.traits import Traits
from treeai._language.schema.value_type import Computable, Schema, SchemaWriter, ValueType
from treeai._language.schema.values import Arguments
from treeai._language.yaml.items import Invalid, Item
from treeai._systems.states.chart import Chart
from treeai._systems.states.checks import check_chart
from treeai._systems.states.machine import Machine

_Time = Annotated[Any, Computable(Seconds())]
_TimeOrRange = Annotated[Any, Computable(TIME_OR_RANGE)]
_MACHINE = Extension("node", "state_tree", Machine, has_children=True, traits=NodeTraits.of(Machine))


@Traits(one_of=("to", "finish"), or_else="do", keeps_dynamic=True)
@dataclass(frozen=True, eq=False, kw_only=True)
class Transition:
    """A way out of a state.

    Attributes:
        outcome: Fires when the state completes with this result. A transition without it is checked in each tick.
        event: Needs a queued event with this tag, or with one under it.
        if_: Needs this to hold.
        after: Needs its state to have been active for this long, or for a random time in a range. A range or an
            expression is worked out once for each stay.
        delay: Fires once its conditions have held this long without a break. With `event`, it fires this long after the
            event, or not at all if its target cannot be selected then. A range is drawn each time that the timer
            starts.
        priority: The highest is tried first.
        to: A state's name or path, or `next` for the next sibling.
        finish: Ends the tree with this result.
        do: Instant nodes that see `event`, and run after the exits and before the enters. Without `to` or `finish`, the
            state stays active.
        reenter: Whether it restarts a target that is active already. By default, only a transition with `event`,
            `after` or `outcome` does.
        description: What it is for.
    """

    outcome: Literal["success", "failure", "any"] | None = None
    event: Tag | None = None
    if_: CheckedExpression | None = None
    after: _TimeOrRange = None
    delay: _TimeOrRange = None
    priority: int = 0
    to: Annotated[str | None, Name()] = None
    finish: Literal["success", "failure"] | None = None
    do: Annotated[tuple[Node, ...], SOME_NODES] = ()
    reenter: bool = False
    description: str = ""
    written: Item

    @property
    def is_internal(self) -> bool:
        """Whether it only does something, and leaves no state."""
        return self.to is None and self.finish is None

    @property
    def trigger(self) -> str:
        """What makes the transition fire, in words."""
        words = {"outcome": "on", "event": "on", "if": "if", "after": "after", "delay": "delay"}
        given = [f"{word} {entry.inline()}" for key, word in words.items() if (entry := self.written.get(key))]
        return ", ".join(given) or "always"


class _StateName(Name):
    def read(self, item: Item, reader: Reader) -> str:
        if "/" in item.text:
            raise Invalid("a state's name cannot contain '/', which separates the parts of a path")
        return super().read(item, reader)


class _Substate(ValueType):
    label = "a state"

    def read(self, item: Item, reader: Reader) -> Any:
        if isinstance(item.value, str):
            raise Invalid(f"a state is a mapping. Write 'name: {item.text}'")
        if reader.depth >= DEEPEST:
            raise TooLarge(f"this tree is too deep: the limit is {DEEPEST} levels of states and nodes", item.at)
        reader.depth += 1
        state = reader.read(record_of(State), item)
        reader.depth -= 1
        return state

    def schema(self, writer: SchemaWriter) -> Schema:
        return record_of(State).schema(writer)


@dataclass(frozen=True, eq=False, kw_only=True)
class StateBody:
    """What the root has in common with the other states.

    Attributes:
        if_: Must hold for the state to be selected. Not checked afterwards.
        select: The order in which its children are tried. With `self`, none is, and only a transition leads to one.
        rescore: Under `select: utility`, how often the scores are read again, so that a better child can take over.
        margin: With `rescore`, by how much a child must beat the active one.
        history: Whether selecting it goes back to the leaf below it that was last active.
        defer: The tags of events that are kept while it is active, if no transition takes them.
        tasks: Nodes that run side by side while the state is active. In a state with children they are background
            tasks, and in any other foreground tasks, unless their `background` says otherwise.
        complete: What completes the state: `all` its foreground tasks succeeding or one failing, or `any` one
            finishing.
        transitions: The ways out of this state and those below it.
        states: The states inside it, each with tasks and transitions of its own.
    """

    if_: CheckedExpression | None = None
    select: Literal["in_order", "random", "utility", "self"] = "in_order"
    rescore: _Time = None
    margin: Annotated[Any, Computable(Number(0))] = 0.0
    history: bool = False
    defer: tuple[Tag, ...] = ()
    tasks: Annotated[tuple[Node, ...], ListOf(NodeType("background"))] = ()
    complete: Literal["all", "any"] = "all"
    transitions: tuple[Transition, ...] = ()
    states: Annotated[tuple[Any, ...], ListOf(_Substate())] = ()


@Traits(keeps_dynamic=True)
@dataclass(frozen=True, eq=False, kw_only=True)
class State(StateBody):
    """A state, which runs its tasks while it is active. Its parent is then active too.

    Attributes:
        name: Unique among its siblings. Where two states share a name, refer to one by its path: `Combat/Move`, or
            `/Move` for one at the top.
        description: What it is for.
        weight: Under `select: random`, how likely it is to be tried first. 0 leaves it out.
        score: Under `select: utility`, the highest is tried first. 0 by default. Ties keep the file's order.
    """

    name: Annotated[str, _StateName("next")]
    description: str = ""
    weight: Annotated[Any, Computable(Number(0))] = 1.0
    score: CheckedExpression | None = None
    written: Item


@Traits(keys={"name": "state_tree"}, keeps_dynamic=True)
@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class StateTree(StateBody, Tree, Checked):
    """A state tree: nested states, each with tasks and transitions. The asset is itself the root state.

    Attributes:
        evaluators: Instant nodes that run first in each tick, or as often as their `every` says.
    """

    kind: ClassVar[str] = "state_tree"
    hears_events: ClassVar[bool] = True
    checks_when_broken: ClassVar[bool] = True

    evaluators: InstantNodes = ()

    @classmethod
    def scope(cls) -> Scope:
        return replace(super().scope(), names=frozenset({"self", "event"}))

    @cached_property
    def chart(self) -> Chart:
        return Chart(self)

    @cached_property
    def root(self) -> Node:
        """To an engine, a state tree is one control node whose children are all its evaluators and tasks."""
        modifiers = {"name": self.name}
        place = Item(self.name, self.at)
        return Node(
            self.kind, _MACHINE, Arguments({"chart": self.chart}), modifiers, self.chart.nodes, (), place, self.name
        )

    def check(self, reader: Reader) -> None:
        check_chart(self.chart, reader)
        reader.later.append(lambda: check_instant(self.evaluators, "an evaluator", reader))
        reader.later.append(lambda: check_instant(self.chart.actions, "a node under 'do'", reader))
