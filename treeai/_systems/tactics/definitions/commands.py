"""Commands, written in YAML or in Python, and the rules by which they judge a pairing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated, Any, ClassVar, Literal

from treeai._behavior.nodes.definitions import Node
from treeai._behavior.nodes.reading import NodeType
from treeai._behavior.nodes.registration import node_extension
from treeai._core.actors import Actor, Target, given_position
from treeai._core.diagnostics import Location
from treeai._core.runtime import BaseContext, BaseTask
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.scope import Scope
from treeai._language.schema.codecs import Codecs
from treeai._language.schema.game_types import Blackboard, Scoped, Sees
from treeai._language.schema.hints import summary
from treeai._language.schema.reader import Reader, Ref
from treeai._language.schema.references import Asset
from treeai._language.schema.value_type import Schema, SchemaWriter, ValueType
from treeai._language.schema.values import NO_ARGUMENTS, Arguments
from treeai._language.yaml.items import Item
from treeai._systems.tactics.definitions.loops import Loop

TargetType = Literal["actor", "location", "any", "none", "passive"]
_UNCHANGING = (int, float, bool, str, type(None))
PAIR_NAMES = ("unit", "target", "variant")


@dataclass(frozen=True)
class Callback:
    """A rule that is a Python method. Like an expression, it has a text and a location."""

    function: Callable[..., Any]
    text: str
    location: Location
    sees_target: bool = True


Rule = CheckedExpression | Callback


def bound(rule: Rule, ctx: BaseContext) -> Callable[[Actor, Target | None, int], Any]:
    if isinstance(rule, CheckedExpression):
        return partial(rule.evaluate, ctx)
    return rule.function if rule.sees_target else lambda unit, _, variant: rule.function(unit, variant)


def with_values(rule: Rule, ctx: BaseContext, *values: Any) -> Callable[[], str]:
    """Reads a rule's inputs now, and words them when called: `unit.ammo > 0, where unit.ammo is 0`."""
    inputs = rule.readings(ctx, *values) if isinstance(rule, CheckedExpression) else {}
    fixed = {text: value if type(value) in _UNCHANGING else _Worded(in_words(value)) for text, value in inputs.items()}

    def word() -> str:
        shown = " and ".join(f"{text} is {in_words(value)}" for text, value in fixed.items())
        return f"{rule.text}, where {shown}" if shown else rule.text

    return word


@dataclass
class _Worded:
    """A value that could have changed before anyone asked, and so was put in words at once."""

    text: str

    def __str__(self) -> str:
        return self.text


def in_words(value: Any) -> str:
    """A value as an explanation shows it."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(in_words, value))) + "}"
    return f"{value:.6g}" if isinstance(value, float) else repr(value) if isinstance(value, str) else str(value)


class _Behavior(ValueType):
    label = "a node"

    def read(self, item: Item, reader: Reader) -> Any:
        reader.scope.keys.update(dict.fromkeys(PAIR_NAMES))
        root: Node = Scoped(NodeType(), "self").read(item, reader)
        root.place = CommandDefinition.family
        return root

    def schema(self, writer: SchemaWriter) -> Schema:
        return NodeType().schema(writer)


class _PairRule(Sees):
    def __init__(self) -> None:
        super().__init__(*PAIR_NAMES)

    def read(self, item: Item, reader: Reader) -> CheckedExpression:
        # A pairing is judged before there is any run, so the command's blackboard does not exist yet.
        with reader.within(Scope(used=reader.scope.used)):
            return super().read(item, reader)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class CommandDefinition(Asset):
    """Something that a unit can be ordered to do.

    Attributes:
        extends: The command that it starts from. `blackboard` merges, and any other key replaces the base's.
        target: What it is aimed at. `none` and `passive` take no target.
        cancelable: Whether another order may replace it. A plan never gives a command that is not cancelable. To let a
            swing finish, make its node `uninterruptible` instead.
        can_obey: Whether `unit` is able to carry it out. True by default.
        valid_target: Whether `unit` may aim it at `target`. True by default.
        score: How good `target` is for `unit`: higher is better. 0 by default. It may be negative or infinite, and NaN
            rules the target out.
        blackboard: The keys of `run`, reset for each order. Cooldowns in `run` outlast an order.
        run: What the unit does. Without it, the order lasts until it is replaced.
    """

    kind: ClassVar[str] = "command"
    family: ClassVar[str] = "command"
    noun: ClassVar[str | None] = "a command"

    extends: Ref[CommandDefinition] | None = None
    target: TargetType
    cancelable: bool = True
    can_obey: Annotated[Rule | None, _PairRule()] = None
    valid_target: Annotated[Rule | None, _PairRule()] = None
    score: Annotated[Rule | None, _PairRule()] = None
    blackboard: Blackboard = NO_ARGUMENTS
    run: Annotated[Node | None, _Behavior()] = None

    @classmethod
    def scope(cls) -> Scope:
        return Scope(read_only=frozenset(PAIR_NAMES))

    def nodes(self) -> Iterator[Node]:
        return self.run.walk() if self.run else iter(())

    @cached_property
    def takes_target(self) -> bool:
        return self.target not in ("none", "passive")

    @cached_property
    def obeys_by_target(self) -> bool:
        """Whether `can_obey` must be asked for each target, and not once for the unit."""
        rule = self.can_obey
        return isinstance(rule, CheckedExpression) and "target" in rule.names_in[rule.tree]

    @cached_property
    def scoring_loops(self) -> dict[str | None, Loop | None]:
        """The command's rules as loops over many pairs, by the text of the score adjustment in each."""
        return {}

    def suits(self, target: Target | None) -> bool:
        if target is None or not self.takes_target:
            return target is None and not self.takes_target
        if self.target == "location":
            return given_position(target) is not None
        return self.target == "any" or target.actor is not None

    @property
    def needs(self) -> str:
        return {"actor": "an actor", "location": "a location", "any": "a target"}.get(self.target, "no target")

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, str) and self.name == other)

    def __hash__(self) -> int:
        return hash(self.name)

    def __str__(self) -> str:
        return self.name


class BaseCommand(BaseTask):
    """The base of `treeai.Command`."""

    target_type: ClassVar[TargetType] = "actor"
    cancelable: ClassVar[bool] = True

    def can_obey(self, unit: Actor, variant: int) -> bool:
        """Say whether the unit can carry this command out now. By default it can."""
        return True

    def valid_target(self, unit: Actor, target: Target, variant: int) -> bool:
        """Say whether the unit may aim this command at the target. By default it may."""
        return True

    def score(self, unit: Actor, target: Target, variant: int) -> float:
        """Rate the target for the unit: higher is better. `target` is None if the command takes none."""
        return 0.0


def code_location(code: Any) -> Location:
    """Where a function is, or a class's first method."""
    functions = [code, *vars(code).values()] if isinstance(code, type) else [code]
    compiled = next((function.__code__ for function in functions if hasattr(function, "__code__")), None)
    return Location(compiled.co_filename, compiled.co_firstlineno) if compiled else Location(code.__module__)


def command_from_class(cls: type[BaseCommand], name: str, codecs: Codecs) -> CommandDefinition:
    if not (isinstance(cls, type) and issubclass(cls, BaseCommand)):
        raise TypeError(f"the command '{name}' must be a subclass of treeai.Command")
    if cls.target_type not in TargetType.__args__:  # type: ignore[attr-defined]
        raise TypeError(f"{cls.__name__}.target_type must be actor, location, any, none or passive")
    instance = cls()
    written = Item(name, code_location(cls), name)

    def rule(method: str) -> Callback | None:
        function = getattr(cls, method)
        if function is getattr(BaseCommand, method):
            return None
        return Callback(
            getattr(instance, method), f"{cls.__name__}.{method}", code_location(function), method != "can_obey"
        )

    acts = any(getattr(cls, method) is not getattr(BaseTask, method) for method in ("enter", "tick", "exit"))
    task = node_extension(cls, cls.__name__, codecs)
    defaults = Arguments(task.parameters.fresh_defaults)
    return CommandDefinition(
        name=name,
        description=summary(cls.__doc__),
        written=written,
        target=cls.target_type,
        cancelable=cls.cancelable,
        can_obey=rule("can_obey"),
        valid_target=rule("valid_target"),
        score=rule("score"),
        run=Node(cls.__name__, task, defaults, {}, (), (), written, name, CommandDefinition.family) if acts else None,
    )
