"""What claims add to the tools: each pool's holders and line, in a recording and in words."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from treeai._core.actors import Actor, Ground
from treeai._core.runtime import Runtime
from treeai._systems.claims.system import Claims
from treeai._systems.tactics.orders.rooms import Room
from treeai._systems.view import Sections, SystemView

_MOST_NAMED = 12  # or a long line would be recorded once for each who is in it


class View(SystemView):
    """A frame's section "rooms" has each actor's rooms: those that it holds, waits for, or is the target of."""

    actor_section = "rooms"

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._rooms = runtime.get(Claims).rooms
        self._sampled: dict[Actor, list[dict[str, Any]]] = {}

    def sample(self, sections: Sections) -> None:
        now: dict[Actor, list[dict[str, Any]]] = {}
        probe = self.runtime.probe
        for room in self._rooms:
            data = _described(room)
            target = [room.target] if isinstance(room.target, Actor) else []
            places = {actor: place for place, actor in enumerate(room.line, 1)}
            for actor in dict.fromkeys((*room.holders, *room.line, *target)):
                if probe.detail or actor in probe.followed:
                    now.setdefault(actor, []).append(
                        data | {"holds": actor in room.holders, "place": places.get(actor)}
                    )
        for actor in self._sampled | now:
            if not actor.removed and self._sampled.get(actor) != now.get(actor):
                sections["rooms"][actor.id] = now.get(actor)
        self._sampled = now

    @staticmethod
    def page_fields(frame: Mapping[str, Any], ground: Ground) -> Iterator[tuple[str | None, str, Any]]:
        for id, rooms in frame.get("rooms", {}).items():
            yield id, "rooms", rooms

    @staticmethod
    def actor_lines(id: str, data: Any) -> Iterator[str]:
        for room in data:
            role = "holds room in" if room["holds"] else "is in line for" if room["place"] else "is the target of"
            parts = [f"{room['used']:g} of {'unlimited' if room['capacity'] is None else room['capacity']} taken"]
            parts += [f"held by {_named(room['holders'], room['holding'])}"] if room["holders"] else []
            parts += [f"resting until {room['rests_until']:g}s"] if room["rests_until"] is not None else []
            parts += [f"in line: {_named(room['line'], room['waiting'])}"] if room["line"] else []
            yield f"{id} {role} the pool {room['title']}: {'; '.join(parts)}"


def _named(ids: list[str], count: int) -> str:
    return ", ".join(ids) + (f" and {count - len(ids)} more" if count > len(ids) else "")


def _described(room: Room) -> dict[str, Any]:
    return {
        "title": room.title,
        "target": room.target.id if isinstance(room.target, Actor) else None,
        "capacity": None if room.capacity == math.inf else int(room.capacity),
        "used": room.used,
        "holders": [actor.id for actor in islice(room.holders, _MOST_NAMED)],
        "holding": len(room.holders),
        "rests_until": round(room.rests[0][0], 6) if room.rests else None,
        "line": [actor.id for actor in islice(room.line, _MOST_NAMED)],
        "waiting": len(room.line),
    }
