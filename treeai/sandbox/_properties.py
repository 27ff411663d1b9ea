"""The properties that the sandbox reads, and what they are for an actor that lacks them."""

from treeai import Actor

TOLERANCE = 1e-9

_DEFAULTS = {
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
    value = getattr(actor, name, _DEFAULTS[name])
    if not isinstance(value, int | float) or not value >= 0:
        raise ValueError(f"{name} must be a number and cannot be negative, but that of '{actor}' is {value!r}")
    return value


def is_alive(actor: Actor) -> bool:
    return not actor.removed and getattr(actor, "health", 0) > 0
