"""The interface between the world and its systems: ticking, saving, restoring and reloading."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum, auto
from typing import Any, Protocol

from treeai._core.actors.actor import Actor
from treeai._core.actors.order import Order
from treeai._core.runtime.context import BaseContext
from treeai._core.runtime.patch import Losses, Patch

Data = dict[str, Any]


class Memo(dict[Callable[..., Any], dict[Any, Any]]):
    """`memo[work][key]` is `work(key)`, worked out once in a save or a restore: as for a tree, and not for each run."""

    def __missing__(self, work: Callable[..., Any]) -> dict[Any, Any]:
        return self.setdefault(work, _Results(work))


class _Results(dict[Any, Any]):
    def __init__(self, work: Callable[[Any], Any]) -> None:
        self._work = work

    def __missing__(self, key: Any) -> Any:
        return self.setdefault(key, self._work(key))


class Encoder(Protocol):
    """Turns values into JSON's. The texts `name` and `owner` say what could not be saved, in a `SaveError`."""

    memo: Memo

    def value(self, value: Any, name: str) -> Any: ...
    def entries(self, values: Mapping[str, Any], owner: str) -> Data: ...
    def blackboard(self, values: dict[str, Any], owner: str) -> Any: ...
    def actor(self, actor: Actor) -> int: ...
    def order(self, order: Order) -> int: ...

    def once(self, table: str, key: Any, describe: Callable[[], Any]) -> int:
        """The place of `key` in a list at the top of the save, which gets its description the first time."""


class Decoder(Protocol):
    """Turns what an `Encoder` wrote back into values.

    Attributes:
        world: The whole save.
        losses: What could not be restored.
    """

    world: Data
    losses: Losses
    memo: Memo

    def value(self, data: Any, ctx: BaseContext | None = None) -> Any: ...
    def entries(self, data: Mapping[str, Any], ctx: BaseContext | None = None) -> Data: ...
    def actor(self, number: int) -> Actor: ...
    def order(self, number: int) -> Order: ...

    def later(self, action: Callable[[], None]) -> None:
        """Put off an action that may touch the game or other systems until every system has its state."""


class Reload:
    """A system's part in a reload. Making one may fail, and changes nothing; its two steps do not fail."""

    def stop(self) -> None:
        """Exit the tasks that cannot go on, under the assets that they entered with."""

    def apply(self) -> None:
        """Switch to the new assets."""


class Phase(IntEnum):
    """The steps of a tick, in order."""

    SENSE = auto()
    THINK = auto()  # the brains
    PLAN = auto()
    ACT = auto()


class System:
    """A part of a world that owns some of its state. The world calls these, and knows nothing of what is inside."""

    phase = Phase.SENSE
    takes_turns = False  # whether, in a turn-based world, `take_turn` is called in place of `tick`

    def attributes(self) -> Mapping[str, object]:
        """What a game finds of it on its `World`, by name."""
        return {}

    def check_spawn(self, actor: Actor) -> None:
        """Raise `ValueError` to refuse an actor that is about to be added."""

    def add(self, actor: Actor) -> None:
        """Take in an actor that has just been spawned."""

    def begin_tick(self) -> None:
        """Get ready for a tick, before any system's work."""

    def tick(self) -> None:
        """Do this tick's work."""

    def take_turn(self, actor: Actor) -> None:
        """Do one actor's share of a tick, at a cost that does not depend on the others."""

    def interrupt(self, actor: Actor) -> None:
        """Take note that an actor has been paused, or has been given another brain."""

    def forget(self, actor: Actor) -> None:
        """Let go of an actor that has been removed. It may be called again for the same one."""

    def postpone(self, actor: Actor, seconds: float) -> None:
        """Move a paused actor's timers on, as if that much time had not passed."""

    def resume(self, actor: Actor) -> None:
        """Let a paused actor go on."""

    def assets_in_use(self) -> Iterable[Any]:
        """The assets that its state rests on. A save carries these, and a reload follows them."""
        return ()

    def save(self, encode: Encoder) -> Data:
        """The system's keys at the top of a save."""
        return {}

    def save_actor(self, actor: Actor, encode: Encoder) -> Data:
        """The system's keys in an actor's part of a save. What is at its default is best left out."""
        return {}

    def restore_actor(self, actor: Actor, data: Data, decode: Decoder) -> None:
        """Take back what `save_actor` gave."""

    def restore(self, decode: Decoder) -> None:
        """Take back what `save` gave. The actors exist, and `restore_actor` has not been called yet."""

    def prepare_reload(self, patch: Patch) -> Reload:
        """Do all that can fail in switching to other assets."""
        return Reload()
