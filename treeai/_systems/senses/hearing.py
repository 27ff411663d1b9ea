"""Noises, and who hears them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from treeai._core.actors import Actor, Position, distance
from treeai._core.runtime import Runtime, TraceEvent
from treeai._language.schema.values import Dynamic, resolve
from treeai._systems.senses.candidates import admits, is_indexed
from treeai._systems.senses.definitions import HEARD, Hearing, Senses
from treeai._systems.senses.memory import Observer

_MOST_SCANNED = 32  # observers


@dataclass(slots=True)
class NoiseMade(TraceEvent):
    """A noise has been made, by `actor` or by nobody. `reach` is how far the keenest ears could have heard it."""

    actor: Actor | None
    position: Position
    loudness: float
    tag: str | None
    reach: float
    hearers: list[Actor]


def spread(noise: NoiseMade, observers: Mapping[Actor, Observer], in_use: Iterable[Senses], runtime: Runtime) -> None:
    """Tell all in earshot of a noise, in spawn order, and fill in its `reach` and its `hearers`."""
    ranges = [senses.hearing.range for senses in in_use if senses.hearing]
    fixed = [reach for reach in ranges if not isinstance(reach, Dynamic)]
    noise.reach = _carried(max(fixed, default=0.0), noise)
    nearby: Iterable[Actor] = observers if ranges else ()
    if len(observers) > _MOST_SCANNED and 0 < len(fixed) == len(ranges) and is_indexed(runtime):
        nearby = runtime.space.near(noise.position, noise.reach)
    heard = []
    for actor in tuple(nearby):
        observer = observers.get(actor)
        hearing = observer and observer.senses.hearing
        if observer and hearing and actor is not noise.actor and actor not in runtime.paused:
            try:
                reach = _carried(resolve(hearing.range, observer.ctx), noise)
                noise.reach = max(noise.reach, reach)
                if distance(actor.position, noise.position) <= reach:
                    heard.append((observer, hearing))
            except Exception as error:
                observer.report(error, observer.senses.written.where("hearing"))
    noise.hearers = [observer.actor for observer, _ in heard]
    runtime.probe.emit(noise)
    for observer, hearing in heard:
        _hear(observer, hearing, noise)


def _carried(reach: float, noise: NoiseMade) -> float:
    return reach * noise.loudness if reach and noise.loudness else 0.0  # either may be infinite


def _hear(observer: Observer, hearing: Hearing, noise: NoiseMade) -> None:
    maker = noise.actor
    observer.runtime.send(observer.actor, HEARD, {"actor": maker, "position": noise.position, "tag": noise.tag})
    if maker is None or not (figures := observer.figures()) or not admits(figures, observer.actor, maker):
        return
    where = observer.senses.notices.where
    try:
        if where is not None and not where(observer.ctx, maker):
            return
        awareness = resolve(hearing.awareness, observer.ctx)
    except Exception as error:
        observer.report(error, observer.senses.at)
        return
    if not (maker.removed or observer.actor.removed):
        observer.learn(maker, noise.position, "hearing", awareness, figures)
