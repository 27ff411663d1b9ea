"""Plans: ordered batches, each of which shares units out for one intent."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Annotated, Any, ClassVar, NamedTuple

from treeai._core.diagnostics import Code, unknown
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.scope import Scope
from treeai._language.schema.catalog import Use, Uses
from treeai._language.schema.containers import ListOf, MapOf
from treeai._language.schema.fields import Checked
from treeai._language.schema.game_types import VALUE, Blackboard, Deferred, Scoped, Sees
from treeai._language.schema.hints import record_of
from treeai._language.schema.reader import Reader, Ref
from treeai._language.schema.references import Asset, AssetName
from treeai._language.schema.scalars import Duration, Number, Seconds, Tag
from treeai._language.schema.traits import Traits
from treeai._language.schema.values import NO_ARGUMENTS, Arguments
from treeai._language.yaml.items import Item
from treeai._systems.tactics.definitions.commands import PAIR_NAMES
from treeai._systems.tactics.definitions.traits import FilterTraits

_FILTERS = ListOf(Uses("filter"))
_COUNT = Scoped(Deferred(Number(0, whole=True)), "context")


@dataclass(frozen=True, eq=False, kw_only=True)
class Batch(Checked):
    """One round of assignments, with the units and the capacity that earlier batches have left.

    Attributes:
        name: A label for explanations. By default, the intent.
        description: What it is for.
        intent: What the units are to do. Each unit turns it into a command of its own.
        if_: The batch is passed over unless this holds.
        assignee_filters: Which units take part. All must pass.
        target_filters: Which targets take part. All must pass.
        score_adjustment: Added to the command's score. It sees `unit` and `target`, which is null for a command that
            takes none.
        allocator: How units are matched with targets: `GreedyWithCapacity` by default, `Optimal`, or one of your own.
        pool: Counts its assignments in this pool, with the trees' claims, in place of the world's policy.
        min_assignments: If the batch would assign fewer units, it assigns none, and leaves its units and capacity to
            later batches.
        max_assignments: The most units that this batch assigns.
        keep_bonus: Added to the score of the target that a unit already has, so that it does not dither.
        commit_for: For how long a unit keeps an order from this batch, whatever the other batches want.
    """

    name: str = ""
    description: str = ""
    intent: Tag
    if_: Annotated[CheckedExpression | None, Scoped(Sees(), "context")] = None
    assignee_filters: Annotated[tuple[Use, ...], Scoped(_FILTERS, "context", unit="candidate")] = ()
    target_filters: Annotated[tuple[Use, ...], Scoped(_FILTERS, "context", target="candidate")] = ()
    score_adjustment: Annotated[CheckedExpression | None, Scoped(Sees(*PAIR_NAMES), "context")] = None
    allocator: Annotated[Use | None, Uses("allocator")] = None
    pool: Annotated[Ref[Any] | None, AssetName("pool")] = None
    min_assignments: Annotated[int | CheckedExpression, _COUNT] = 0
    max_assignments: Annotated[int | CheckedExpression | None, _COUNT] = None
    keep_bonus: Annotated[float | CheckedExpression, Scoped(Deferred(Number()), "context")] = 0.0
    commit_for: Annotated[float | CheckedExpression, Scoped(Deferred(Seconds()), "context")] = 0.0
    written: Item

    def check(self, reader: Reader) -> None:
        fewest = self.min_assignments
        most = self.max_assignments
        if isinstance(fewest, int) and isinstance(most, int) and fewest > most:
            message = f"a min_assignments of {fewest} can never be met with a max_assignments of {most}"
            reader.error(self.written.where("min_assignments"), message)
        for use in self.assignee_filters:
            if FilterTraits.of(use.extension.code).allows_source_tags:
                reader.warn(
                    Code.UNKNOWN_SOURCE_TAG,
                    use.at,
                    "units have no source tag. Put this under 'target_filters', or use Tags",
                )

    @property
    def label(self) -> str:
        return self.name or self.intent

    @cached_property
    def memory(self) -> dict[tuple[Any, ...], Any]:
        """What the pipeline has found to hold for the batch, by a pool's source tags and by the types of its units."""
        return {}

    @property
    def allocator_name(self) -> str:
        return self.allocator.extension.name if self.allocator else "GreedyWithCapacity"


class BatchId(NamedTuple):
    """What tells a batch from the others of its plan, across a reload or a save. `number` counts its namesakes."""

    name: str
    intent: str
    number: int

    @property
    def label(self) -> str:
        return self.name or self.intent


@Traits(noun="a plan")
@dataclass(frozen=True, eq=False, kw_only=True)
class InlinePlan:
    """A plan's keys.

    Attributes:
        blackboard: Its parameters with their defaults, which all its expressions can read. The task's `with` overrides
            them.
        reevaluation_interval: The time between two evaluations. 0 is every tick.
        replan_on_order_end: Whether it also evaluates in the tick after one of its orders succeeds or fails.
        batches: Earlier batches choose first, and later ones get the units and the capacity that are left.
    """

    blackboard: Blackboard = NO_ARGUMENTS
    reevaluation_interval: Duration = 0.5
    replan_on_order_end: bool = False
    batches: Annotated[tuple[Batch, ...], ListOf(record_of(Batch), fewest=1)]
    description: str = ""
    written: Item

    @cached_property
    def commits(self) -> bool:
        return any(batch.commit_for for batch in self.batches)

    @cached_property
    def fixed_terms(self) -> list[Any]:
        """Where an evaluation keeps its batches' settings for the next, if none is an expression."""
        return []

    @cached_property
    def batch_ids(self) -> tuple[BatchId, ...]:
        numbers: defaultdict[tuple[str, str], Iterator[int]] = defaultdict(count)
        return tuple(BatchId(one.name, one.intent, next(numbers[one.name, one.intent])) for one in self.batches)


class _PlanInTree(Scoped):
    """An inline plan, which sees the keys of the tree around it, and keeps its own from that tree."""

    def read(self, item: Item, reader: Reader) -> Any:
        with reader.within(
            replace(reader.scope, keys=dict(reader.scope.keys)) if item.get("blackboard") else reader.scope
        ):
            return self.type.read(item, reader)


class _Parameters(MapOf):
    """Values for a plan's keys, kept as they were written, to be worked out at each evaluation."""

    computable = False

    def read(self, item: Item, reader: Reader) -> Arguments:
        return Arguments(self.entries(item, reader, self.check_key))


INLINE_PLAN = _PlanInTree(record_of(InlinePlan))
PLAN_PARAMETERS = Scoped(_Parameters(VALUE), "context")


def unknown_parameters(plan: InlinePlan, keys: Iterable[str]) -> dict[str, str]:
    """Why each of the keys that the plan does not declare is wrong."""
    declared = plan.written.entries("blackboard")
    advice = "" if declared else "The plan has no 'blackboard'"
    return {key: unknown("plan key", key, declared, advice) for key in keys if key not in declared}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Plan(InlinePlan, Asset):
    """A tactical plan: which of a group's units take up which intent, against which targets."""

    kind: ClassVar[str] = "plan"
    family: ClassVar[str] = "plan"

    @classmethod
    def scope(cls) -> Scope:
        return replace(super().scope(), names=frozenset({"context"}))
