"""The composites that are ordinary control nodes, which both engines host."""

from __future__ import annotations

from collections.abc import Callable, MutableMapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, TypeVar, cast

from treeai._behavior.nodes.definitions import Node
from treeai._behavior.nodes.traits import Keyword, deadlines
from treeai._behavior.running.runner import Branch
from treeai._behavior.saves_and_edits.edits import Moves, Rearrangeable
from treeai._core.diagnostics import Code
from treeai._core.runtime import EPSILON, BaseContext, BaseControl, Patch
from treeai._core.status import FAILURE, RUNNING, SUCCESS, Status
from treeai._language.expressions.scope import check_key_name
from treeai._language.schema.reader import Reader
from treeai._language.schema.scalars import Count, Duration, Name, Number
from treeai._language.schema.values import copied
from treeai._language.yaml.items import Invalid, Item

if TYPE_CHECKING:
    from treeai._behavior.compiling.codegen import Writer
    from treeai._behavior.running.task_ops import TaskOp

T = TypeVar("T")

_UNBOUND = object()


def shuffled(weights: Sequence[float], random: Random) -> list[int]:
    """The indices in a random order in which the heavier tend to come first. Those without weight are left out."""
    draws = [(random.expovariate(weight), index) for index, weight in enumerate(weights) if weight > 0]
    return [index for _, index in sorted(draws)]


def ranked(scores: Sequence[float]) -> list[int]:
    """The indices from the highest score down, ties in their own order."""
    return sorted(range(len(scores)), key=scores.__getitem__, reverse=True)


def _check_parallel(node: Node, reader: Reader) -> None:
    needed = node.arguments.given.get("succeed")
    count = len(node.children)
    if isinstance(needed, int) and needed > count:
        at = node.written.value[node.kind].where("succeed")
        reader.error(at, f"'succeed' is {needed}, but this parallel has only {count} child{'ren' * (count > 1)}")


def _inline_parallel(out: Writer, op: TaskOp) -> None:
    task = out.enter(op)
    with out.side_by_side() as run_child:
        for index, child in enumerate(op.children):
            with out.block(f"if {index} in {task}._unfinished:"):
                run_child(child)
                out.write(f"if r is not R: {task}.child_ended({index}, r)")
    out.write(f"r = S if {task}._needed <= 0 else F if {task}._needed > len({task}._unfinished) else R")
    out.finish(op)


@Keyword(check=_check_parallel, side_by_side=True, saved={"_needed": 0, "_unfinished": []}, inline=_inline_parallel)
class Parallel(BaseControl, Rearrangeable):
    """Ticks all its unfinished children. Succeeds once enough have succeeded, and fails once too many have failed.

    Attributes:
        succeed: How many children must succeed: all, any or a count.
    """

    succeed: Literal["all", "any"] | Count = "all"

    def enter(self, ctx: BaseContext) -> None:
        self._needed = len(self.children) if self.succeed == "all" else 1 if self.succeed == "any" else self.succeed
        self._unfinished = list(range(len(self.children)))

    def tick(self, ctx: BaseContext) -> Status:
        for index in tuple(self._unfinished):
            status = self.children[index].tick()
            if status is not RUNNING:
                self.child_ended(index, status)
        if self._needed <= 0:
            return SUCCESS
        return FAILURE if self._needed > len(self._unfinished) else RUNNING

    def child_ended(self, index: int, status: Status) -> None:
        self._unfinished.remove(index)
        self._needed -= status is SUCCESS

    def rearrange(self, old: Node, moves: Moves, patch: Patch, ctx: BaseContext) -> None:
        unfinished = sorted([*moves.kept(self._unfinished), *moves.added])
        if self.succeed == "all":
            self._needed += len(unfinished) - len(self._unfinished)
        self._unfinished = unfinished


def _inline_race(out: Writer, op: TaskOp) -> None:
    first = f"{out.enter(op)}_result"
    out.write(f"{first} = R")
    with out.side_by_side() as run_child:
        for child in op.children:
            run_child(child)
            out.write(f"if {first} is R: {first} = r")
    out.write(f"r = {first}")
    out.finish(op)


@Keyword(side_by_side=True, saved={}, inline=_inline_race)
class Race(BaseControl, Rearrangeable):
    """Ticks every child, and ends with the result of the first to finish. In a tie, the earlier child wins."""

    def tick(self, ctx: BaseContext) -> Status:
        statuses = [child.tick() for child in self.children]
        return next((status for status in statuses if status is not RUNNING), RUNNING)


class _Reordered(BaseControl, Rearrangeable):
    """A sequence or a selector whose order is chosen on entry."""

    children: Sequence[Branch]
    _goes_on: ClassVar[Status]
    _waiting: list[int]

    def tick(self, ctx: BaseContext) -> Status:
        while self._waiting:
            status = self.children[self._waiting[0]].tick()
            if status is not self._goes_on:
                return status
            del self._waiting[0]
        return self._goes_on

    def _explain(self, how: str, order: Sequence[int], numbers: Sequence[float]) -> None:
        """Note the children that will be tried, in order, and then the others, each with its score or weight."""
        runner = self.children[0].runner
        if runner.run.trace is not None and (node := self.children[0].op.node.parent):
            titled = [(child.op.node.title, number) for child, number in zip(self.children, numbers, strict=True)]
            others = tuple(titled[index] for index in sorted({*range(len(titled))}.difference(order)))
            runner.note(node.question("order"), (how, tuple(titled[index] for index in order), others))

    def rearrange(self, old: Node, moves: Moves, patch: Patch, ctx: BaseContext) -> None:
        self._waiting = moves.kept(self._waiting)  # a new child takes part from the next entry


def _inline_in_order(out: Writer, op: TaskOp, task: str) -> None:
    """Write `_Reordered.tick` out."""
    goes_on = out.constant(op.extension.code._goes_on)
    table = out.new_name()
    out.closing.append(f"{table} = [{', '.join(map(out.function_for, op.children))}]")
    out.write(f"r = {goes_on}")
    with out.block(f"while {task}._waiting:"):
        out.stop_if_asked()
        out.write(f"r = {table}[{task}._waiting[0]](self)", f"if r is not {goes_on}: break", f"del {task}._waiting[0]")


def _inline_random(out: Writer, op: TaskOp) -> None:
    def write_enter(task: str) -> None:
        out.write(f"{task}._waiting = {out.constant(shuffled)}({out.numbers(op, 'weight')}, run.runtime.random)")

    _inline_in_order(out, op, out.enter(op, write_enter))
    out.write(f"if r is not R: s[{op.slot}] = None")


@Keyword(child_keys=("weight",), saved={"_waiting": []}, ends_last=True, keeps_point=True, inline=_inline_random)
class RandomSelector(_Reordered):
    """A selector that shuffles its children on entry, by their `weight`."""

    _goes_on = FAILURE

    def enter(self, ctx: BaseContext) -> None:
        weights = [child.weight() for child in self.children]
        self._waiting = shuffled(weights, ctx.random)
        self._explain("random", self._waiting, weights)


class RandomSequence(RandomSelector):
    """A sequence that shuffles its children on entry, by their `weight`."""

    _goes_on = SUCCESS


def challengers(scores: Sequence[float], current: int, margin: float) -> list[int]:
    """The indices that beat the current one by more than a margin, from the highest score down."""
    bar = scores[current] + margin
    return [index for index in ranked(scores) if scores[index] > bar] if max(scores) > bar else []


def check_margin(written: Item, reader: Reader) -> None:
    if (margin := written.get("margin")) and not written.get("rescore"):
        reader.warn(Code.NO_EFFECT, margin.key_at, "'margin' has no effect without 'rescore'")


def _inline_utility(out: Writer, op: TaskOp) -> None:
    def write_enter(task: str) -> None:
        out.write(f"{task}._waiting = {out.constant(ranked)}({out.numbers(op, 'score')})")
        out.write(f"{task}._due = now + ({task}.rescore or 0.0)")

    task = out.enter(op, write_enter)
    if "rescore" not in op.arguments.given:
        _inline_in_order(out, op, task)
        out.write(f"if r is not R: s[{op.slot}] = None")
        return
    out.write("r = None")
    with out.block(f"if now >= {task}._due - {EPSILON} and {task}.starts_rescoring(now):"):
        out.write(f"k = {out.numbers(op, 'score')}")
        out.write(f"if max(k) > k[{task}._waiting[0]] + {task}.margin: r = {task}.displace(k)")
    with out.block("if r is None:"):
        _inline_in_order(out, op, task)
    out.write(f"if r is not R: s[{op.slot}] = None")
    out.write(*(f"elif {task}.rescore is not None and{line[2:]}" for line in out.wake_by(f"{task}._due - {EPSILON}")))


@Keyword(
    child_keys=("score",),
    saved={"_waiting": [], "_due": 0.0},
    reactive_with="rescore",
    ends_last=True,
    keeps_point=True,
    inline=_inline_utility,
    polls=lambda op: op.arguments.given.get("rescore") == 0,
    postpone=deadlines("_due"),
    check=lambda node, reader: check_margin(node.written.value[node.kind], reader),
)
class UtilitySelector(_Reordered):
    """A selector that orders its children on entry by their `score`, highest first.

    Attributes:
        rescore: How often the scores are read again, so that a better child can displace the running one.
        margin: By how much a child must beat the running one.
    """

    _goes_on = FAILURE
    rescore: Duration | None = None
    margin: Annotated[float, Number(0)] = 0.0

    def enter(self, ctx: BaseContext) -> None:
        scores = [child.score() for child in self.children]
        self._waiting = ranked(scores)
        self._explain("utility", self._waiting, scores)
        self._due = ctx.time + (self.rescore or 0.0)

    def tick(self, ctx: BaseContext) -> Status:
        rescores = ctx.time >= self._due - EPSILON and self.starts_rescoring(ctx.time)
        if rescores and (status := self.displace([child.score() for child in self.children])):
            return status
        return _Reordered.tick(self, ctx)

    def starts_rescoring(self, now: float) -> bool:
        """Once the time has come, whether the scores are to be read. If so, the next interval starts."""
        if self.rescore is None or not self._waiting:
            return False
        current = self.children[self._waiting[0]]
        if not current.running or (current.op.may_hold and current.uninterruptible):
            return False
        self._due = now + self.rescore
        return True

    def displace(self, scores: Sequence[float]) -> Status | None:
        """Try the children that now outscore the running one. The first that does not fail takes its place."""
        current = self._waiting[0]
        better = challengers(scores, current, self.margin)
        self._explain("rescore", [*better, current], scores)
        for tried, index in enumerate(better):
            if (status := self.children[index].tick()) is not FAILURE:
                self.children[current].interrupt()
                self._waiting = ranked(scores)[tried:]
                return status
        return None


class _LoopKey(Name):
    computable = False

    def read(self, item: Item, reader: Reader) -> str:
        name = super().read(item, reader)
        if item.is_expression:
            raise Invalid("'as' names a key, so it takes no '='")
        check_key_name(name, reader.scope)
        reader.scope.used.add(name)
        return name


def _inline_for_each(out: Writer, op: TaskOp) -> None:
    task = out.enter(op)
    with out.side_by_side() as run_child:
        out.write("r = S")
        with out.block(f"while r is S and {task}._index < len({task}.in_):"):
            out.write(f"{task}_outer = {task}.bind(b)")
            with out.block("try:"):
                run_child(op.children[0], apart=True)
            out.write(f"finally: {task}.unbind(b, {task}_outer)", f"if r is S: {task}._index += 1")
    out.finish(op)


@Keyword(
    body="do", binds="as", interrupts_own_children=True, saved={"_index": 0}, ends_last=True, inline=_inline_for_each
)
class ForEach(BaseControl, Rearrangeable):
    """Runs the node under `do` for each item, as a sequence.

    `do` stands beside `in`, as in `for_each: {in: [1, 2], as: seconds, do: {wait: =seconds}}`.

    Attributes:
        in_: The items.
        as_: The key that holds the current item.
    """

    in_: list[Any]
    as_: Annotated[str, _LoopKey()] = "item"

    def enter(self, ctx: BaseContext) -> None:
        self._index = 0

    def tick(self, ctx: BaseContext) -> Status:
        while self._index < len(self.in_):
            status = self._with_item(self.children[0].tick, ctx.blackboard)
            if status is not SUCCESS:
                return status
            self._index += 1
        return SUCCESS

    def exit(self, ctx: BaseContext, outcome: Status) -> None:
        if self.children[0].running:  # its body exits with its item
            self._with_item(cast("Branch", self.children[0]).halt, ctx.blackboard)

    def bound(self) -> dict[str, Any]:
        """The current item, by its key."""
        return {self.as_: self.in_[self._index]} if self._index < len(self.in_) else {}

    def within(self, child: int, action: Callable[[], None], ctx: BaseContext) -> None:
        self._with_item(action, ctx.blackboard)

    def _with_item(self, action: Callable[[], T], blackboard: MutableMapping[str, Any]) -> T:
        outer = self.bind(blackboard)
        try:
            return action()
        finally:
            self.unbind(blackboard, outer)

    def bind(self, blackboard: MutableMapping[str, Any]) -> Any:
        """Set the loop's key to the item. Returns what `unbind` puts back, as a parallel node may use that key."""
        outer = blackboard.get(self.as_, _UNBOUND)
        blackboard[self.as_] = copied(self.in_[self._index])
        return outer

    def unbind(self, blackboard: MutableMapping[str, Any], outer: Any) -> None:
        self.in_[self._index] = blackboard.get(self.as_)
        if outer is _UNBOUND:
            blackboard.pop(self.as_, None)
        else:
            blackboard[self.as_] = outer
