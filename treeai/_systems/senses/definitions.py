"""Senses as they are written, and the numbers that they give for one actor."""

from __future__ import annotations

import ast
import copy
import math
from bisect import bisect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from operator import itemgetter
from typing import Annotated, Any, ClassVar

from treeai._core.actors import check_tag, fold
from treeai._core.diagnostics import Location
from treeai._core.runtime import EPSILON, BaseContext
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.scope import Scope
from treeai._language.schema.containers import ListOf, MapOf, Maybe
from treeai._language.schema.fields import Checked
from treeai._language.schema.game_types import Deferred, GroupName, Sees
from treeai._language.schema.reader import Reader, Ref
from treeai._language.schema.references import Asset
from treeai._language.schema.scalars import Number, Seconds, TagText
from treeai._language.schema.traits import Traits
from treeai._language.schema.value_type import Computable
from treeai._language.schema.values import Dynamic, resolve
from treeai._language.yaml.items import Item

SEEN = "Sense.Seen"
LOST = "Sense.Lost"
HEARD = "Sense.Heard"
FORGOT = "Sense.Forgot"
LEVEL = "Sense.Level"
EVENTS = (SEEN, LOST, HEARD, FORGOT, LEVEL)

AMOUNT = Number(0)
SHARE = Number(0, 1)
EVERY = 0.2
ALL_ROUND = -2.0  # less than any cosine
_EDGE = 1e-12  # of a cosine, so that one who stands on the cone's edge is in it
_NO_LEVELS: tuple[str, ...] = ()

_Amount = Annotated[Any, Computable(AMOUNT)]
_Share = Annotated[Any, Computable(SHARE)]
_Time = Annotated[Any, Computable(Seconds())]
_Rule = Annotated[CheckedExpression | None, Sees("candidate")]


@Traits(noun="a choice of whom to notice", keeps_dynamic=True)
@dataclass(frozen=True, kw_only=True)
class Notices:
    """Whom an actor can see or hear.

    Attributes:
        team: A team's name, `same`, or `other` for any team but its own.
        tags: Tags that they must all have.
        where: Must hold for `candidate`.
    """

    team: Annotated[Any, Maybe(Computable(GroupName("team")))] = None
    tags: Annotated[Any, Computable(ListOf(Computable(TagText())))] = ()
    where: _Rule = None


@Traits(noun="a sense of sight", keeps_dynamic=True)
@dataclass(frozen=True, kw_only=True)
class Sight(Checked):
    """What an actor can see.

    Attributes:
        range: How far it sees.
        lose_range: How far it goes on seeing what it saw at the last check. By default, `range`.
        cone: The whole angle that it sees, in degrees on the ground. Its property `facing` is the middle.
        gain: The awareness that a second of seeing adds. By default, it is fully aware at once.
        if_: Must hold for `candidate`. It is asked last, and only of those in range and in the cone, so a game casts
            few rays.
    """

    range: _Amount
    lose_range: Annotated[Any, Maybe(Computable(AMOUNT))] = None
    cone: Annotated[Any, Computable(Number(0, 360))] = 360.0
    gain: Annotated[Any, Maybe(Deferred(AMOUNT, "candidate"))] = None
    if_: _Rule = None
    written: Item

    def check(self, reader: Reader) -> None:
        if isinstance(self.range, float) and isinstance(self.lose_range, float) and self.lose_range < self.range:
            message = f"'lose_range' is {self.lose_range:g}, and cannot be less than 'range', which is {self.range:g}"
            reader.error(self.written.where("lose_range"), message)


@Traits(noun="a sense of hearing", keeps_dynamic=True)
@dataclass(frozen=True, kw_only=True)
class Hearing:
    """What an actor can hear.

    Attributes:
        range: A noise carries this far, times its loudness.
        awareness: A noise raises its awareness of the maker to at least this.
    """

    range: _Amount
    awareness: _Share = 0.5


def check_level(name: str) -> None:
    if "." in check_tag(name):
        raise ValueError(f"a level's name is one word, so '{name}' cannot have a dot")


class _Levels(MapOf):
    def __init__(self) -> None:
        super().__init__(Computable(SHARE))

    def read(self, item: Item, reader: Reader) -> dict[str, Any]:
        levels = self.entries(item, reader, check_level)
        seen: dict[str, str] = {}
        for name in levels:
            if (first := seen.setdefault(fold(name), name)) != name:
                message = f"duplicate level: '{name}' is '{first}', as events ignore letter case"
                reader.error(item.value[name].key_at, message)
        return levels


@dataclass(slots=True)
class Figures:
    """The values of some senses for one actor at one moment.

    Attributes:
        cosine: That of half the cone.
        thresholds: The awareness that each level takes, the lowest first.
        held: The names of the levels that are held, by how many thresholds have been reached.
    """

    every: float | None
    team: str | None
    tags: tuple[str, ...]
    range: float
    lose_range: float
    cone: float
    hold: float
    decay: float
    cosine: float
    thresholds: list[float]
    held: list[tuple[str, ...]]

    def levels_at(self, awareness: float) -> tuple[str, ...]:
        return self.held[bisect(self.thresholds, awareness)]


@Traits(noun="a set of senses", keys={"name": "senses"}, keeps_dynamic=True)
@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Senses(Asset):
    """What an actor sees and hears of others, and how long it remembers them.

    Attributes:
        extends: The senses that these start from. Mappings merge, and other keys replace the base's.
        notices: Whom it can see or hear. By default, the actors of other teams. If you give it without `team`, any team
            will do.
        every: The time between its checks. 0 is every tick. By default 0.2s, or each turn in a turn-based world.
        sight: What it can see.
        hearing: What it can hear.
        hold: How long awareness of a contact stays as it is after that was last sensed.
        decay: The awareness that is lost in each second after `hold`.
        levels: Names for degrees of awareness, which goes from 0 to 1. Reaching one sends `Sense.Level.NAME`.
    """

    kind: ClassVar[str] = "senses"
    family: ClassVar[str] = "senses"

    extends: Ref[Senses] | None = None
    notices: Notices = field(default_factory=lambda: Notices(team="other"))
    every: Annotated[Any, Maybe(Computable(Seconds()))] = None
    sight: Sight | None = None
    hearing: Hearing | None = None
    hold: _Time = 0.0
    decay: _Amount = 0.1
    levels: Annotated[Mapping[str, Any], _Levels()] = field(default_factory=dict)

    @classmethod
    def scope(cls) -> Scope:
        return Scope(names=frozenset({"self"}))

    @cached_property
    def _values(self) -> tuple[Any, ...]:
        sight = self.sight
        seeing = (sight.range, sight.lose_range or 0.0, sight.cone) if sight else (0.0, 0.0, 360.0)
        return self.every, self.notices.team, self.notices.tags, *seeing, self.hold, self.decay

    @cached_property
    def rules_of_sight(self) -> list[tuple[CheckedExpression, Callable[..., Any]]]:
        """What must hold for a candidate in view, each also as a function of a context, it, and the two positions."""
        rules = (self.notices.where, self.sight.if_ if self.sight else None)
        return [(rule, _given_positions(rule)) for rule in rules if rule is not None]

    @cached_property
    def fixed_figures(self) -> Figures | None:
        """The figures, if they are the same for every actor at every moment."""
        is_computed = any(isinstance(value, Dynamic) for value in (*self._values, *self.levels.values()))
        return None if is_computed else self.figures(None)  # type: ignore[arg-type]

    def figures(self, ctx: BaseContext) -> Figures:
        every, team, tags, reach, lose_range, cone, hold, decay = [resolve(value, ctx) for value in self._values]
        levels = sorted([(name, resolve(value, ctx)) for name, value in self.levels.items()], key=itemgetter(1))
        thresholds = [least - EPSILON for _, least in levels]
        held = list(accumulate([(name,) for name, _ in levels], initial=_NO_LEVELS))
        cosine = math.cos(math.radians(cone / 2)) - _EDGE if cone < 360 else ALL_ROUND
        return Figures(every, team, tags, reach, max(reach, lose_range), cone, hold, decay, cosine, thresholds, held)


class _PositionsAsNames(ast.NodeTransformer):
    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        match node:
            case ast.Attribute(ast.Name("self" | "candidate" as whose), "position"):
                return ast.Name(f"_{whose}_position", ast.Load())
        return self.generic_visit(node)


def _given_positions(rule: CheckedExpression) -> Callable[..., Any]:
    """A check has read both positions already, and reading one off a body again would cost as much as a short ray."""
    tree = _PositionsAsNames().visit(copy.deepcopy(rule.tree))
    sees = (*rule.sees, "_self_position", "_candidate_position")
    return CheckedExpression(rule.text, rule.location, tree, sees, rule.functions).evaluate


# Those of an actor that has none. It can still be told of others, and forgets them in time.
NO_SENSES = Senses(name="", written=Item({}, Location("")))
