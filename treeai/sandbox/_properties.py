"""The properties that the sandbox reads, and what they are for an actor that lacks them.

Properties:
    health: An actor without it cannot be attacked or healed.
    max_health: Where healing stops.
    speed: The distance that it walks in a second.
    facing: A direction or degrees, for a cone of sight. `Face` gives one to an actor that lacks it.
    turn_speed: Degrees a second, for `Face`.
    range: The reach of `Attack` and `Heal`.
    damage: The health that one blow takes.
    healing: The health that one treatment gives.
    accuracy: The chance that a blow hits.
    reload: The seconds between blows or treatments.
    ready_at: The time of its next blow or treatment, which the sandbox writes.
    protection: The share of each blow that it is spared.
    power: The damage that it does to a base.
"""

from treeai import Actor

TOLERANCE = 1e-9

DEFAULTS = {
    "speed": 3.0,
    "turn_speed": float("inf"),
    "range": 1.5,
    "damage": 10.0,
    "healing": 10.0,
    "accuracy": 1.0,
    "reload": 1.0,
    "ready_at": 0.0,
    "protection": 0.0,
    "power": 0.0,
    "max_health": float("inf"),
}


def amount(actor: Actor, name: str) -> float:
    value = getattr(actor, name, DEFAULTS[name])
    if not isinstance(value, int | float) or not value >= 0:
        raise ValueError(f"{name} must be a number and cannot be negative, but that of '{actor}' is {value!r}")
    return value


def is_alive(actor: Actor) -> bool:
    return not actor.removed and getattr(actor, "health", 0) > 0
