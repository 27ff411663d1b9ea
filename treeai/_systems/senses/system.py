"""The sense system: it gives each observer its checks, and tells it of noises."""

from __future__ import annotations

import math
from array import array
from collections import Counter
from collections.abc import Iterable
from typing import Any

from treeai._core.actors import Actor, Position, check_tag, position_of
from treeai._core.diagnostics import Code
from treeai._core.runtime import EPSILON, Data, Decoder, Encoder, Patch, Reload, Runtime, System
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.references import AssetTable
from treeai._systems.senses import candidates
from treeai._systems.senses.definitions import AMOUNT, EVERY, NO_SENSES, SHARE, Figures, Senses
from treeai._systems.senses.hearing import NoiseMade, spread
from treeai._systems.senses.memory import Contact, KnownBy, Observer
from treeai._systems.senses.saving import SensesReload, restore_observer, save_observer
from treeai._systems.senses.sight import Look

_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread evenly over an interval, however many there are


class SenseSystem(System):
    """The senses of a world.

    Attributes:
        observers: Each actor that has senses or memories.
        looks: Each observer's last look, for the tools.
    """

    takes_turns = True

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.observers: dict[Actor, Observer] = {}
        self.looks: dict[Actor, Look | None] = {}
        self._known_by: KnownBy = {}
        self._users: Counter[Senses] = Counter()
        self._is_sorted = True
        # The observers, and a time before which each is not due. It spares a tick from touching them all.
        self._timetable: tuple[list[Observer], array[float]] | None = None
        self._count = 0  # of the observers that there have ever been
        self._removals = 0
        self._nowhere: dict[Actor, None] = {}  # those that have been warned of
        self._has_missed_senses = False
        runtime.roster.perception = self

    def gives_attributes(self, actor: Actor) -> bool:
        return actor in self.observers or Senses.family in self.runtime.get(AssetTable).families

    def senses_of(self, actor: Actor) -> str | None:
        observer = self.observers.get(actor)
        return (observer.senses.name or None) if observer else None

    def warn_of_no_senses(self, actor: Actor) -> None:
        """An expression has asked for the contacts of an actor that never had senses. Say so once in a world."""
        if not self._has_missed_senses and not actor.removed and Senses.family in self.runtime.get(AssetTable).families:
            self._has_missed_senses = True
            self.runtime.warn(Code.NO_SENSES, f"'{actor}' asks for its contacts, but was given no 'senses'", actor)

    def contacts_of(self, actor: Actor) -> list[Contact]:
        observer = self.observers.get(actor)
        return list(filter(None, map(observer.contact, observer.ranked()))) if observer else []

    def swap(self, actor: Actor, name: str | None) -> None:
        """Give an actor other senses, or none. It keeps its contacts, and has its first check in the next tick."""
        if not isinstance(name, str | None):
            raise TypeError(f"senses are given as the name of a 'senses' asset, or None, not {name!r}")
        senses = NO_SENSES if name is None else self.runtime.get(AssetTable).find(Senses.family, name)
        observer = self.observers.get(actor)
        if actor.removed or senses is (observer.senses if observer else NO_SENSES):
            return
        if actor not in self.runtime.roster.serials:
            raise ValueError("'senses' is no property. Give it beside 'properties'")
        self.give(actor, senses).due = None

    def give(self, actor: Actor, senses: Senses) -> Observer:
        """An actor's observer, which now has these senses."""
        runtime = self.runtime
        if observer := self.observers.get(actor):
            self._release(observer.senses)
            observer.senses = senses
            observer.revision += 1
        else:
            runtime.catch_up_timers(actor)
            serials = runtime.roster.serials
            self._is_sorted &= not self.observers or serials[next(reversed(self.observers))] < serials[actor]
            observer = Observer(runtime, self._known_by, actor, senses, self._count * _GOLDEN % 1)
            self.observers[actor] = observer
            self._count += 1
        self._users[senses] += 1
        self._timetable = None
        return observer

    def _release(self, senses: Senses) -> None:
        self._users[senses] -= 1
        if not self._users[senses]:
            del self._users[senses]

    def add(self, actor: Actor) -> None:
        if self.observers:
            candidates.prepare(len(self.observers), len(self.runtime.roster.serials))

    def _in_spawn_order(self) -> dict[Actor, Observer]:
        if not self._is_sorted:
            self.observers = {one: self.observers[one] for one in self.runtime.roster.in_spawn_order(self.observers)}
            self._is_sorted = True
        return self.observers

    def tick(self) -> None:
        if not self.observers:
            return
        if self._timetable is None:
            observers = list(self._in_spawn_order().values())
            self._timetable = observers, array("d", [observer.due or 0.0 for observer in observers])
        observers, earliest = self._timetable
        now = self.runtime.time + EPSILON
        if ripe := [index for index, time in enumerate(earliest) if time <= now]:
            self._check_if_due([observers[index] for index in ripe])
            for index in ripe:
                earliest[index] = observers[index].due or 0.0

    def take_turn(self, actor: Actor) -> None:
        """Give one actor its check, if that is due."""
        if observer := self.observers.get(actor):
            self._check_if_due([observer])

    def _check_if_due(self, observers: Iterable[Observer]) -> None:
        runtime = self.runtime
        now = runtime.time + EPSILON
        due = [one for one in observers if (one.due is None or one.due <= now) and one.actor not in runtime.paused]
        if due:
            self._check_all(due)

    def _check_all(self, due: list[Observer]) -> None:
        runtime = self.runtime
        probe = runtime.probe
        is_y_up = runtime.ground.up == "y"
        usual = 0.0 if runtime.turn_based else EVERY  # turns may come while the clock stands still
        checks = []
        looks = []
        for observer in due:
            senses = observer.senses
            figures = senses.fixed_figures or observer.figures()
            observer.schedule(usual if figures is None or figures.every is None else figures.every)
            look = None
            if figures and senses.sight:
                try:
                    look = self.looks.get(observer.actor) or Look(observer)
                    look.aim(figures, is_y_up, probe.detail > 0 or observer.actor in probe.followed)
                    looks.append(look)
                except Exception as error:
                    look = None
                    observer.report(error, senses.written.where("sight"))
            if figures:
                checks.append((observer, figures, look))
        candidates.find_nearby(looks, runtime, self._warn_of_nowhere)
        for observer, figures, look in checks:
            self._check(observer, figures, look, is_y_up)

    def _check(self, observer: Observer, figures: Figures, look: Look | None, is_y_up: bool) -> None:
        sight = observer.senses.sight
        seen: dict[Actor, Position] = {}
        gains: Any = None
        if look and sight and look.nearby:
            removals = self._removals
            seen = look.seen(is_y_up)
            gains = look.gains(sight.gain, seen) if type(sight.gain) is CheckedExpression else sight.gain
            if removals != self._removals:  # by a function of the game's own
                seen = {other: position for other, position in seen.items() if not other.removed}
        if observer.actor.removed:
            return
        self.looks[observer.actor] = look
        observer.update(seen, gains, figures)
        if observer.senses is NO_SENSES and not observer.memories:
            self._drop(observer.actor)

    def _warn_of_nowhere(self, actor: Actor, error: Exception) -> None:
        if actor not in self._nowhere and not actor.removed:
            self._nowhere[actor] = None
            self.runtime.warn(Code.INVALID_BODY, f"nobody can see '{actor}': {error}", actor)

    def make_noise(self, position: Any, by: Actor | None, loudness: float, tag: str | None) -> None:
        if (amount := AMOUNT.accept(loudness)) is None or amount == math.inf:
            raise ValueError(f"a loudness is a finite number of at least 0, not {loudness!r}")
        noise = NoiseMade(by, position_of(position), amount, None if tag is None else check_tag(tag), 0.0, [])
        with self.runtime.deferred_errors():
            spread(noise, self._in_spawn_order(), self._users, self.runtime)

    def notice(self, actor: Actor, target: Actor, position: Any, awareness: float) -> None:
        if (share := SHARE.accept(awareness)) is None:
            raise ValueError(f"awareness is a number from 0 to 1, not {awareness!r}")
        if actor.removed or target.removed or actor is target or actor in self.runtime.paused:
            return
        place = target.position if position is None else position_of(position)
        with self.runtime.deferred_errors():
            observer = self.observers.get(actor) or self.give(actor, NO_SENSES)
            if figures := observer.figures():
                observer.learn(target, place, "notice", share, figures)

    def forget(self, actor: Actor) -> None:
        self._removals += 1
        if actor in self.observers:
            self._drop(actor)
        if actor in self._known_by:
            for knower in self.runtime.roster.in_spawn_order(self._known_by[actor]):
                self.observers[knower].forget(actor)
        self._nowhere.pop(actor, None)

    def _drop(self, actor: Actor) -> None:
        observer = self.observers.pop(actor)
        observer.let_go()
        self._timetable = None
        self._release(observer.senses)
        self.looks.pop(actor, None)

    def postpone(self, actor: Actor, seconds: float) -> None:
        if observer := self.observers.get(actor):
            observer.postpone(seconds)

    def assets_in_use(self) -> list[Senses]:
        return [senses for senses in self._users if senses is not NO_SENSES]

    def save(self, encode: Encoder) -> Data:
        return {"observers": self._count} if self._count else {}

    def save_actor(self, actor: Actor, encode: Encoder) -> Data:
        observer = self.observers.get(actor)
        return {"observer": save_observer(observer, encode)} if observer else {}

    def restore(self, decode: Decoder) -> None:
        self._count = decode.world.get("observers", 0)

    def restore_actor(self, actor: Actor, data: Data, decode: Decoder) -> None:
        if saved := data.get("observer"):
            senses = self.runtime.get(AssetTable).find(Senses.family, saved["senses"]) if saved["senses"] else NO_SENSES
            observer = self.observers[actor] = Observer(self.runtime, self._known_by, actor, senses, saved["lead"])
            self._users[senses] += 1
            restore_observer(observer, saved, decode)
            self.add(actor)

    def prepare_reload(self, patch: Patch) -> Reload:
        return SensesReload(self, patch)
