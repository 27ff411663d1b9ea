"""What the senses add to the tools: their part of a recording, and what an actor knows and did not see, in words."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

from treeai._core.actors import Actor, Ground
from treeai._core.diagnostics import some
from treeai._core.runtime import Runtime, TraceEvent
from treeai._language.schema.codecs import Codecs
from treeai._language.schema.recorded_values import coordinates, shown
from treeai._systems.senses.hearing import NoiseMade
from treeai._systems.senses.memory import Observer
from treeai._systems.senses.sight import Look
from treeai._systems.senses.system import SenseSystem
from treeai._systems.view import Entry, Sections, SystemView

_ECHO = 1.0  # seconds for which the field shows a noise
_MOST_NOISES = 100
_FAR = 1e100  # stands for a range without end, which JSON cannot hold


class View(SystemView):
    actor_section = "senses"

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._system = runtime.get(SenseSystem)
        self._sampled: dict[Actor, tuple[Observer, int, dict[str, Any]]] = {}  # each with its revision
        self._noises: list[dict[str, Any]] = []
        self._sampled_noises: list[dict[str, Any]] = []

    @staticmethod
    def entry(event: TraceEvent, codecs: Codecs) -> Entry | None:
        if not isinstance(event, NoiseMade):
            return None
        about = {"position": coordinates(event.position), "loudness": event.loudness, "tag": event.tag}
        hearers = [actor.id for actor in event.hearers]
        return {"kind": "noise", "actor": event.actor and event.actor.id, **about, "hearers": hearers}

    @staticmethod
    def caption(entry: Mapping[str, Any]) -> str | None:
        if entry["kind"] != "noise":
            return None
        noise = f"the noise {entry['tag']}" if entry["tag"] else "a noise"
        how = f"at {_place(entry)} with loudness {entry['loudness']:g}, heard by {some(entry['hearers']) or 'nobody'}"
        return f"made {noise} {how}" if entry["actor"] else f"{noise} {how}"

    def notice(self, event: TraceEvent) -> None:
        if isinstance(event, NoiseMade):
            about = {"position": coordinates(event.position), "reach": min(event.reach, _FAR), "tag": event.tag}
            self._noises.append({"time": self.runtime.time, **about})

    def sample(self, sections: Sections) -> None:
        if self._noises or self._sampled_noises:
            self._noises = [one for one in self._noises[-_MOST_NOISES:] if one["time"] > self.runtime.time - _ECHO]
            if self._noises != self._sampled_noises:
                sections["noises"] = self._sampled_noises = self._noises.copy()
        probe = self.runtime.probe
        observers = self._system.observers
        watched = observers if probe.detail else {one: observers[one] for one in probe.followed if one in observers}
        for actor in [actor for actor in self._sampled if actor not in watched]:
            del self._sampled[actor]
            if not actor.removed:
                sections["senses"][actor.id] = None
        for actor, observer in watched.items():
            earlier, revision, before = self._sampled.get(actor, (None, 0, None))
            if earlier is not observer or revision != observer.revision:
                data = _knowledge(observer, self._system.looks.get(actor))
                self._sampled[actor] = (observer, observer.revision, data)
                if data != before:
                    sections["senses"][actor.id] = data

    @staticmethod
    def page_fields(frame: Mapping[str, Any], ground: Ground) -> Iterator[tuple[str | None, str, Any]]:
        def placed(thing: Mapping[str, Any]) -> dict[str, Any]:
            return {**thing, "position": ground.from_above(thing["position"])}

        if "noises" in frame:
            yield None, "noises", list(map(placed, frame["noises"])) or None
        for id, data in frame.get("senses", {}).items():
            if data is not None:
                contacts = [placed(one) | {"text": _contact_words(one)} for one in data["contacts"]]
                unseen = [{"actor": one[0], "text": _miss_words(*one[1:])} for one in data["unseen"]]
                data = {**data, "contacts": contacts, "unseen": unseen}
            yield id, "senses", data

    @staticmethod
    def actor_lines(id: str, data: Any) -> Iterator[str]:
        senses = f", with the senses {data['name']}" if data["name"] else ""
        yield f"{id} has these contacts{senses}:" if data["contacts"] else f"{id} has no contacts{senses}"
        yield from (f"  {one['actor']} {_contact_words(one)}" for one in data["contacts"])
        if data["unseen"]:
            yield "At its last check, it did not see:"
            yield from (f"  {actor}{_miss_words(test, figures)}" for actor, test, figures in data["unseen"])


def _knowledge(observer: Observer, look: Look | None) -> dict[str, Any]:
    contacts = [
        {
            "actor": other.id,
            "position": coordinates((memory := observer.memories[other]).position),
            "awareness": round(memory.awareness, 4),
            "level": memory.levels[-1] if memory.levels else None,
            "visible": memory.visible,
            "sense": memory.sense,
            "time": memory.dated,
        }
        for other in observer.ranked()
    ]
    sight = look and {
        "facing": round(math.degrees(math.atan2(look.along, look.across)), 2),
        "cone": look.figures.cone,
        "range": min(look.figures.range, _FAR),
        "lose_range": min(look.figures.lose_range, _FAR),
    }
    unseen = [
        [actor, test, [round(min(one, _FAR), 4) if type(one) is float else one for one in figures]]
        for actor, test, figures in (look.misses or () if look else ())
    ]
    return {"name": observer.senses.name, "sight": sight, "contacts": contacts, "unseen": unseen}


def _place(thing: Mapping[str, Any]) -> str:
    return shown({"position": thing["position"]})


def _contact_words(contact: Mapping[str, Any]) -> str:
    """The rest of a sentence that starts with the contact's id."""
    past = {"sight": "was last seen", "hearing": "was heard", "notice": "was noticed"}[contact["sense"]]
    how = "is in view, and was seen" if contact["visible"] else past
    level = f" ({contact['level']})" if contact["level"] else ""
    return (
        f"{how} at {_place(contact)} at {round(contact['time'], 3):g}s. Awareness is {contact['awareness']:.3g}{level}"
    )


def _miss_words(test: str, figures: list[Any]) -> str:
    """The rest of a sentence that starts with the candidate's id."""
    if test == "cone":
        return f" is {round(figures[0]) if figures[0] >= 1 else format(figures[0], '.1g')}° outside the cone"
    if test == "rule":
        readings = ", ".join(f"{text} is {value}" for text, value in figures[1].items())
        return f": `{figures[0]}` is false" + (f", since {readings}" if readings else "")
    if test == "notices":
        team = f"is in the team {figures[0]}" if figures[0] else "has no team"
        return f" does not fit `notices`: it {team}" + (f", and has the tags {some(figures[1])}" if figures[1] else "")
    if test == "error":
        return ": a rule had an error"
    gap, limit = figures
    rounded = next((round(gap, digits) for digits in (1, 2, 3) if round(gap, digits) > limit), gap)
    return f" is {rounded:g} away, and the {test} is {limit:g}"
