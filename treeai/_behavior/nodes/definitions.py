"""The definition of a tree and its nodes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar
from urllib.parse import quote

from treeai._behavior.nodes.traits import PLAIN, NodeTraits
from treeai._behavior.running.decisions import Kind, Question
from treeai._core.diagnostics import Location
from treeai._core.status import Status
from treeai._language.expressions.scope import Scope
from treeai._language.schema.catalog import Extension
from treeai._language.schema.game_types import Blackboard, SharedKeys
from treeai._language.schema.reader import Ref
from treeai._language.schema.references import Asset, AssetName
from treeai._language.schema.values import NO_ARGUMENTS, Arguments, Dynamic, number_function
from treeai._language.yaml.items import Item

# The modifiers that can refuse a node entry: those that only ask, and those that remember or draw.
GUARDS: tuple[Kind, ...] = ("if", "while")
GATES = ("cooldown", "chance", "max_runs", "claim")
# The other modifiers that hold state, in the order in which they are lowered: innermost first. Saves hold this order.
WRAPPERS = ("timeout", "attempts", "repeat", "services", "on_exit")
_LONGEST_TITLE = 40


@dataclass(eq=False)
class Node:
    """A node as it was written. `extension` is None for a task that only a scenario's mock can supply."""

    kind: str
    extension: Extension | None
    arguments: Arguments
    modifiers: Mapping[str, Any]
    children: tuple[Node, ...]
    services: tuple[Node, ...]
    written: Item
    asset: str
    place: Siblings | str = "tree"  # for a root, its asset's family
    on_exit: tuple[Node, ...] = ()

    @property
    def id(self) -> str:
        """The node's id, as `tree:guard/selector/wait#2`. It depends only on the node's ancestors and namesakes."""
        return f"{self.place}:{step(self.asset)}" if isinstance(self.place, str) else self.place.ids[self]

    @property
    def parent(self) -> Node | None:
        """The node above it in its own tree. A root has none, and neither has a state's task."""
        parent = None if isinstance(self.place, str) else self.place.parent
        return parent if isinstance(parent, Node) else None

    @property
    def traits(self) -> NodeTraits:
        traits = self.extension and self.extension.traits
        return traits if isinstance(traits, NodeTraits) else PLAIN

    @property
    def ends_turn(self) -> bool:
        """Whether it is an action."""
        return bool(self.modifiers.get("ends_turn", self.extension and self.extension.ends_turn))

    @property
    def callee(self) -> Tree | None:
        """The tree that this node calls, if the node is a subtree whose name is known."""
        reference = self.arguments.given.get(self.traits.calls)
        return getattr(reference, "asset", None)

    @property
    def computes_callee(self) -> bool:
        """Whether it is a subtree whose name is an expression."""
        return isinstance(self.arguments.given.get(self.traits.calls), Dynamic)

    @property
    def below(self) -> tuple[Node, ...]:
        """The nodes directly under it."""
        return (*self.services, *self.on_exit, *self.children)

    @property
    def at(self) -> Location:
        return (entry.key_at if (entry := self.written.get(self.kind)) else None) or self.written.at

    @property
    def name(self) -> str:
        name: str = self.modifiers.get("name", self.kind)
        return name

    @property
    def parameters(self) -> Item | None:
        """What follows the node's kind, as written and without its children; None if that is nothing."""
        entry = self.written.get(self.kind)
        if entry is None or not self.children:
            return None if entry is None or entry.value in (None, {}) else entry
        if isinstance(entry.value, list):
            return None
        own = {key: value for key, value in entry.value.items() if key != (self.traits.body or "children")}
        return Item(own, entry.at) if own else None

    @property
    def label(self) -> str:
        """The node's kind and parameters, on one line."""
        parameters = self.parameters
        if parameters is None:
            return self.kind
        text = parameters.inline()
        return f"{self.kind}({text[1:-1]})" if isinstance(parameters.value, dict) else f"{self.kind}: {text}"

    @cached_property
    def visits(self) -> dict[str, Visit]:
        """The node's `Visit` for each status's value, and for "started". They are made once and shared."""
        return {"started": Visit(self, None), **{status.value: Visit(self, status) for status in Status}}

    def question(self, kind: Kind) -> Question:
        """Return the `Question` for one kind of decision that this node makes, such as its `if` or its `timeout`."""
        if kind not in self._questions:
            modifiers = {} if kind in ("timeout", "ends_turn") else self.modifiers
            rules = self.arguments.given if kind == "condition" else modifiers
            rule = rules.get(kind)
            keys = [key for key in (GATES if kind == "gate" else [kind]) if key in self.modifiers]
            at = self.written.where(keys[0]) if keys else self.at
            self._questions[kind] = Question(kind, self.id, self.title, at, rule)
        return self._questions[kind]

    @cached_property
    def numbers(self) -> dict[str, Callable[[Any], float]]:
        """The functions that work its `score` and its `weight` out, if it has them."""
        return {key: number_function(self.modifiers[key]) for key in ("score", "weight") if key in self.modifiers}

    @cached_property
    def _questions(self) -> dict[Kind, Question]:
        return {}

    @property
    def title(self) -> str:
        """The node's name in a message."""
        return self.name if "name" in self.modifiers or len(self.label) > _LONGEST_TITLE else self.label

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents first. Subtrees are not entered."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.below))

    def __repr__(self) -> str:
        return f"<Node {self.kind} at {self.at}>"


@lru_cache(maxsize=1024)
def step(name: str) -> str:
    """A name as one step of an id, with the characters that ids use escaped."""
    return "".join(quote(char, safe="") if char in "%/#>[]" else char for char in name)


class Siblings:
    """Gives ids to the nodes under one parent or state. A repeated name is numbered, as in `wait#2`."""

    def __init__(self, parent: Node | str, nodes: Sequence[Node]) -> None:
        self.parent = parent
        self._nodes = nodes
        for node in nodes:
            node.place = self

    @cached_property
    def ids(self) -> dict[Node, str]:
        prefix = self.parent if isinstance(self.parent, str) else self.parent.id
        seen: Counter[str] = Counter()
        ids = {}
        for node in self._nodes:
            seen[node.name] += 1
            ids[node] = f"{prefix}/{step(node.name)}" + (f"#{seen[node.name]}" if seen[node.name] > 1 else "")
        return ids


@dataclass(frozen=True, eq=False, slots=True)
class Visit:
    """A node's result in a trace, after its modifiers. A status of None says that its modifiers let it tick."""

    node: Node
    status: Status | None


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Tree(Asset):
    """Anything that an engine can run.

    Attributes:
        extends: The tree that it starts from. Keys and states merge by name, and all else replaces the base's.
        blackboard: This tree's own keys, each with its default. A default may be an expression, but cannot read another
            key.
        shared: The keys of the world's shared blackboard that it uses, each with a default. A default applies only if
            the key has no value yet.
    """

    family: ClassVar[str] = "tree"
    hears_events: ClassVar[bool] = False  # whether a brain that runs it has an inbox from the start

    extends: Annotated[Ref[Any] | None, AssetName("tree")] = None
    blackboard: Blackboard = NO_ARGUMENTS
    shared: SharedKeys = NO_ARGUMENTS

    if TYPE_CHECKING:

        @property
        def root(self) -> Node: ...

    def nodes(self) -> Iterator[Node]:
        return self.root.walk()

    @property
    def declared(self) -> dict[str, Item]:
        """The tree's blackboard as written, which has even the keys whose defaults could not be read."""
        entries = self.written.get("blackboard")
        return entries.value if entries and isinstance(entries.value, dict) else {}

    @classmethod
    def scope(cls) -> Scope:
        return Scope(shared={}, names=frozenset({"self"}))
