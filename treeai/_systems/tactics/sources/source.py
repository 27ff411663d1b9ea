"""Sources as classes, and a source in use."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Annotated, Any

from treeai._core.actors import Actor, Target
from treeai._core.diagnostics import SaveError
from treeai._core.runtime import BaseContext, Data, Decoder, Encoder, Parameterized
from treeai._core.set_order import in_order
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.catalog import Use
from treeai._language.schema.game_types import Sees
from treeai._language.schema.instances import Outdated, is_bare, renew_constants, restore_state, save_state
from treeai._systems.tactics.definitions.traits import SourceTraits

CandidateRule = Annotated[CheckedExpression, Sees("candidate")]


class PoolSizes(dict[Actor, int]):
    """For each context with a session, how many units its latest evaluation gathered."""


class BaseSource(Parameterized):
    """The base of `treeai.Source` and of the built-in sources that are classes."""

    def validate(self, ctx: Any) -> None:
        """Raise `ValueError` if it cannot work. The session will not start; or if it has, this source gives nothing."""

    def tick(self, ctx: Any) -> None:
        """Called in every tick of the session, before any evaluation: for work that is spread over ticks."""

    def gather(self, ctx: Any) -> Iterable[Any] | None:
        """Actors, positions or targets, once an evaluation. None says that the result is still pending."""
        raise NotImplementedError(f"{type(self).__name__} must define gather()")


def ticks(use: Use) -> bool:
    """Whether a use of a source has work to do in every tick."""
    code = use.extension.code
    if not isinstance(code, type) or code.tick is BaseSource.tick:  # type: ignore[attr-defined]
        return False
    has_work = SourceTraits.of(code).ticks
    return has_work is None or has_work(use)


class OpenSource:
    """A source in use. Its parameters are worked out afresh each time that it is asked.

    Attributes:
        actors: The actors that it last gave, and `targets` their targets.
        keyed: The targets with keys that it last gave, by key.
        tag: The source tag of those of its targets that have none.
        gives_actors: As in `SourceTraits`.
        ticks: Whether it has work to do in every tick.
    """

    __slots__ = (
        "_instance",
        "_is_class",
        "_made_with",
        "actors",
        "gives_actors",
        "keyed",
        "tag",
        "targets",
        "ticks",
        "use",
    )

    def __init__(self, use: Use) -> None:
        self.actors: Sequence[Actor] = ()
        self.targets: Sequence[Target] = ()
        self.keyed: dict[Hashable, Target] = {}
        self._is_class = isinstance(use.extension.code, type)
        self._instance: BaseSource | None = None
        self._made_with: dict[str, Any] = {}  # the computed parameters that its `__init__` saw
        self._take(use)

    def _take(self, use: Use) -> None:
        self.use = use
        self.tag: str | None = use.extras.get("source_tag")
        self.gives_actors = SourceTraits.of(use.extension.code).gives_actors
        self.ticks = ticks(use)

    def ready(self, ctx: BaseContext) -> BaseSource:
        """The instance of a class, with its parameters as they are now."""
        arguments = self.use.arguments
        if self._instance is None:
            values = arguments.evaluate(ctx)
            self._instance = self.use.extension.make(values)
            if not is_bare(self.use.extension.code):
                self._made_with = {name: values[name] for name, _ in arguments.dynamic}
        elif arguments.dynamic:
            vars(self._instance).update(arguments.evaluate(ctx))
        return self._instance

    def validate(self, ctx: BaseContext) -> None:
        if not self._is_class:
            return
        try:
            source = self.ready(ctx)
        except Exception:
            return  # a parameter that is bad now may be good later, and `gather` reports it meanwhile
        source.validate(ctx)

    def gather(self, ctx: BaseContext) -> Iterable[Any] | None:
        items: Iterable[Any] | None
        if self._is_class:
            source = self.ready(ctx)
            source.validate(ctx)
            items = source.gather(ctx)
        else:
            arguments = self.use.arguments
            items = self.use.extension.code(ctx, **(arguments.evaluate(ctx) if arguments.dynamic else arguments.given))
        return items if type(items) is list else in_order(items)

    def adopt(self, use: Use) -> None:
        """Go on as the same source of an asset that a reload has read again."""
        if self._instance is not None:
            renew_constants(vars(self._instance), self.use.arguments, use.arguments)
        self._take(use)

    def save(self, encode: Encoder) -> Data | None:
        if self._instance is None:
            return None
        use = self.use
        owner = f"{use.extension.name} ({use.at})"
        made_with = {}
        for name, value in self._made_with.items():
            with suppress(SaveError):  # a restore can do without it
                made_with[name] = encode.value(value, name)
        parameters = use.extension.parameter_names | use.arguments.given.keys()
        return {"made_with": made_with, **save_state(self._instance, parameters, encode, owner)}

    def restore(self, data: Data | None, decode: Decoder, ctx: BaseContext) -> None:
        """Nothing is worked out: an expression may fail just now, and will be worked out before the source is asked."""
        if data is None:
            return
        arguments = self.use.arguments
        saved = decode.entries(data["made_with"], ctx)
        computed = {name: saved.get(name) for name, _ in arguments.dynamic}
        self._made_with = {name: value for name, value in computed.items() if name in saved}
        try:
            instance = self.use.extension.make(arguments.given | computed)
        except Exception:
            if computed.keys() <= saved.keys():
                raise
            instance = object.__new__(self.use.extension.code)  # what `__init__` would set is in the save
            vars(instance).update(arguments.given | computed)
        try:
            restore_state(instance, data, decode, ctx)
            self._instance = instance
        except Outdated as reason:
            decode.losses.note(f"the source {self.use.extension.name} starts again, since {reason}", None, ctx.actor)
