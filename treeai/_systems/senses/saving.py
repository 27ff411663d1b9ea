"""Keeping what actors know through a save, and through an edit of their senses."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from treeai._core.actors import Actor, fold
from treeai._core.runtime import Data, Decoder, Encoder, Event, Patch, Reload
from treeai._language.schema.references import AssetTable
from treeai._systems.senses.definitions import LEVEL, NO_SENSES, Senses
from treeai._systems.senses.memory import Memory, Observer

if TYPE_CHECKING:
    from treeai._systems.senses.system import SenseSystem


def save_observer(observer: Observer, encode: Encoder) -> Data:
    memories = [
        [encode.actor(other), list(m.position), m.sense, m.sensed, m.dated, m.awareness, m.visible, list(m.levels)]
        for other, m in observer.memories.items()
    ]
    timing = {"lead": observer.lead, "due": observer.due, "checked": observer.checked}
    return {"senses": observer.senses.name, **timing, "memories": memories}


def restore_observer(observer: Observer, data: Data, decode: Decoder) -> None:
    observer.due = data["due"]
    observer.checked = data["checked"]
    for number, position, sense, sensed, dated, awareness, visible, levels in data["memories"]:
        memory = Memory(tuple(position), sense, sensed, dated, awareness, visible, tuple(levels))
        observer.remember(decode.actor(number), memory)


class SensesReload(Reload):
    """Each observer goes on with its senses' successor. One that has its unit type's senses follows that type."""

    def __init__(self, system: SenseSystem, patch: Patch) -> None:
        self._system = system
        self._patch = patch
        old = system.runtime.get(AssetTable)
        self._renamed = {name: patch.new_name("level", name) for one in system.assets_in_use() for name in one.levels}
        self._senses: dict[Actor, tuple[Senses, Senses]] = {}  # before and after
        for actor in system.runtime.roster.serials if Senses.family in {*old.families, *patch.assets.families} else ():
            observer = system.observers.get(actor)
            senses = observer.senses if observer else NO_SENSES
            unit_type = old.by_name.get(("unit", actor.unit)) if actor.unit else None
            new_type = unit_type and patch.successor(unit_type)
            if new_type and senses is _senses_of(unit_type):
                self._senses[actor] = (senses, _senses_of(new_type))
            elif senses is not NO_SENSES:
                self._senses[actor] = (senses, patch.needed(senses, actor) or NO_SENSES)

    def apply(self) -> None:
        system = self._system
        for actor, (old, new) in self._senses.items():
            observer = system.observers.get(actor)
            is_untouched = not actor.removed and old is (observer.senses if observer else NO_SENSES)  # by an exit
            if is_untouched and new is not old:
                self._switch(system.give(actor, new), old, new)
        self._rename_queued_events()

    def _switch(self, observer: Observer, old: Senses, new: Senses) -> None:
        if _text(old, "every") != _text(new, "every"):
            observer.due = None
        if [self._renamed.get(name) for name in old.levels] == list(new.levels):
            for memory in observer.memories.values():
                memory.levels = tuple(self._renamed.get(name, name) for name in memory.levels)
        else:
            self._patch.later(partial(_renew_levels, observer))

    def _rename_queued_events(self) -> None:
        tags = {fold(f"{LEVEL}.{old}"): f"{LEVEL}.{new}" for old, new in self._renamed.items() if old != new}
        for inboxes in self._system.runtime.inboxes.values() if tags else ():
            for events in (inbox.events for inbox in inboxes):
                events[:] = [
                    Event(tags[fold(one.tag)], one.payload) if fold(one.tag) in tags else one for one in events
                ]


def _senses_of(unit_type: Any) -> Senses:
    return (unit_type.senses and unit_type.senses.asset) or NO_SENSES


def _text(senses: Senses, key: str) -> str:
    item = senses.written.get(key)
    return item.text if item else ""


def _renew_levels(observer: Observer) -> None:
    """Give the memories the levels that they now hold. No awareness has risen, so no event is sent."""
    if observer.memories and (figures := observer.figures()):
        for memory in observer.memories.values():
            memory.levels = figures.levels_at(memory.awareness)
