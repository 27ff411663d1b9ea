"""What assets use of the senses: two tasks, two functions and a source."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from treeai._core.actors import Actor, Position, Target, actor_id, fold, is_id
from treeai._core.diagnostics import Code, Error, unknown
from treeai._core.runtime import BaseContext, runtime_of
from treeai._language.expressions.functions import asks_the_unit
from treeai._language.schema.hints import Omissible
from treeai._language.schema.references import AssetTable
from treeai._language.schema.scalars import Name, Tag
from treeai._language.schema.values import Dynamic
from treeai._language.yaml.items import Item
from treeai._systems.senses.definitions import AMOUNT, SHARE, Senses
from treeai._systems.senses.memory import Contact, Memory
from treeai._systems.senses.system import SenseSystem
from treeai._systems.tactics.definitions.traits import SourceTraits, untagged
from treeai._systems.tactics.send import Recipients, named_recipients


class _ThisActor(Dynamic):
    """The default of a parameter for which null means nobody."""

    def evaluate(self, ctx: BaseContext) -> Actor:
        return ctx.actor

    def __repr__(self) -> str:
        return "=self"


THIS_ACTOR: Any = _ThisActor()


class LevelName(Name):
    label = "the name of a level"


def make_noise(
    ctx: BaseContext,
    loudness: Annotated[float, AMOUNT] = 1.0,
    position: Omissible[Position] = None,
    by: Actor | None = THIS_ACTOR,
    tag: Tag | None = None,
) -> None:
    """Makes a noise. Each actor in earshot gets `Sense.Heard`, and becomes aware of the maker.

    Args:
        loudness: It carries this many times a hearer's range.
        position: Where. By default, where the maker stands, or else this actor.
        by: Who made it. With null, as for a thrown stone, nobody becomes a contact.
        tag: What kind of noise it is, for the hearers to read as `event.payload.tag`.
    """
    runtime_of(ctx).get(SenseSystem).make_noise(position or (by or ctx.actor).position, by, loudness, tag)


def notice(
    ctx: BaseContext,
    target: Actor,
    written: Item,
    observers: Annotated[Any, Recipients()] = None,
    position: Omissible[Position] = None,
    awareness: Annotated[float, SHARE] = 1.0,
) -> None:
    """Makes actors aware of a target, as a blow, a touch or a shout would.

    Args:
        target: Whom they become aware of.
        observers: Who does: an actor, a list of them or a source. By default, this actor.
        position: Where they take it to be. By default, where this actor last knew it to be, or else where it is.
        awareness: Their awareness rises to at least this.
    """
    runtime = runtime_of(ctx)
    system = runtime.get(SenseSystem)
    teller = system.observers.get(ctx.actor)
    if position is None and teller and target in teller.memories:
        position = teller.memories[target].position
    for observer in [ctx.actor] if observers is None else dict.fromkeys(named_recipients(observers, ctx)):
        if isinstance(observer, Actor):
            system.notice(observer, target, position, awareness)
        else:
            who = "null" if observer is None else f"'{observer}', which does not exist,"
            message = f"'{ctx.actor}' could not tell {who} of '{target}'"
            runtime.warn(Code.NO_RECIPIENT, message, ctx.actor, written.where("observers"))


def _actor(ctx: BaseContext, who: Any) -> Actor | None:
    if who is None or isinstance(who, Actor):
        return who
    if isinstance(who, Target | Contact):
        return who.actor
    if is_id(who):
        return runtime_of(ctx).roster.by_id.get(actor_id(who))
    raise Error(f"expected an actor, a target or an id, not {who!r}")


def _observer(ctx: BaseContext, system: SenseSystem, who: Any) -> Any:
    if who is not ...:
        return _actor(ctx, who)
    if ctx.actor is None:
        raise Error("there is no actor here to have contacts. Name one, as in contacts(actor('guard'))")
    if ctx.actor not in system.observers:
        system.warn_of_no_senses(ctx.actor)
    return ctx.actor


@asks_the_unit(1)
def contact(ctx: BaseContext, actor: Any = ..., observer: Any = ...) -> Contact | None:
    """This actor's contact with an actor, or else the one that it is most aware of; or null.

    A contact has `actor`, `position`, `awareness`, `level`, `visible`, `sense` and `age`.

    Args:
        actor: An actor, an id or a target.
        observer: Whose contact. By default, this actor's; or the unit's, in a command's rules and in mappings.
    """
    system = runtime_of(ctx).get(SenseSystem)
    knower = system.observers.get(_observer(ctx, system, observer))
    if knower is None or not knower.memories:
        return None
    other = knower.foremost() if actor is ... else _actor(ctx, actor)
    return None if other is None else knower.contact(other)


@asks_the_unit(0)
def contacts(ctx: BaseContext, observer: Any = ...) -> list[Contact]:
    """All of this actor's contacts, starting with the one that it is most aware of.

    Args:
        observer: Whose contacts. By default, this actor's; or the unit's, in a command's rules and in mappings.
    """
    system = runtime_of(ctx).get(SenseSystem)
    return system.contacts_of(_observer(ctx, system, observer))


@SourceTraits(source_tags=untagged)
def known_actors(
    ctx: BaseContext,
    of: Literal["self", "squad", "team"] = "self",
    visible: bool | None = None,
    level: Annotated[str | None, LevelName()] = None,
) -> list[Actor | Target]:
    """The actors that the context, its squad or its team knows of. One that nobody sees is at its last known position.

    Args:
        of: Whose knowledge: self, squad or team.
        visible: With true, only those that somebody sees. With false, only the others.
        level: Only those that somebody is aware of at this level or above.
    """
    runtime = runtime_of(ctx)
    observers = runtime.get(SenseSystem).observers
    wanted = None if level is None else _spellings(level, runtime.get(AssetTable))
    freshest: dict[Actor, Memory] = {}
    seen: dict[Actor, None] = {}
    at_level: dict[Actor, None] = {}
    for knower in runtime.roster.in_spawn_order(filter(observers.__contains__, _group(ctx, of))):
        is_looking = knower not in runtime.paused
        for other, memory in observers[knower].memories.items():
            if memory.visible and is_looking:
                seen[other] = None
            if other not in freshest or memory.dated > freshest[other].dated:
                freshest[other] = memory
            if wanted and not wanted.isdisjoint(memory.levels):
                at_level[other] = None
    return [
        other if other in seen else Target(other, freshest[other].position)
        for other in runtime.roster.in_spawn_order(freshest if wanted is None else at_level)
        if visible in (None, other in seen)
    ]


def _group(ctx: BaseContext, of: str) -> Iterable[Actor]:
    if of == "self":
        return [ctx.actor]
    if (name := getattr(ctx.actor, of)) is None:
        raise Error(f"there is no {of} to ask: put '{ctx.actor}' in one")
    return runtime_of(ctx).roster.members(of, name)


def _spellings(level: str, assets: AssetTable) -> set[str]:
    """The names that the senses have for a level. Like its event, it ignores letter case."""
    names = [name for senses in assets.families.get(Senses.family, ()) for name in senses.levels]
    if not (found := {name for name in names if fold(name) == fold(level)}):
        raise Error(unknown("level", level, set(names)))
    return found
