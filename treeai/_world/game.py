"""The base of a game's own class, through which scenarios and tools can play the game."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from treeai._core.actors import Actor, Binding, Position
from treeai._core.runtime import BaseGame, Canvas

if TYPE_CHECKING:
    from typing_extensions import TypeVar  # which type checkers bring along: Python's has defaults only from 3.13

    from treeai._world.world import World

    GameT = TypeVar("GameT", default=Any)
else:
    from typing import TypeVar

    GameT = TypeVar("GameT")


class Game(BaseGame):
    """Subclass this so that scenarios can play your game. Its fields are YAML parameters, and each method is optional.

    Attributes:
        binding: How its bodies are read, unless the world is given another.
    """

    binding: ClassVar[Binding | None] = None

    def start(self, world: World) -> None:
        """Called once, when a new world has been made and has no actor yet."""

    def restored(self, world: World) -> None:
        """Called in place of `start`, when `World.restore` has made the world from a save, with all its actors."""

    def create_body(self, id: str, unit: str | None, position: Position) -> Any:
        """Make the body for an actor that is spawned without one. Return None to leave it without."""

    def step(self, world: World, dt: float) -> None:
        """Advance the game. A scenario calls it in each tick, after the timeline; a real game calls it itself.

        It must not tick the world.
        """

    def turn_order(self, world: World) -> Iterable[Actor | str | int]:
        """Give the actors that have a turn in this tick, in order. A game that has this method is turn-based.

        A generator is asked for each actor when the turn before is over, so it can go by what that turn did.
        """
        return world.actors

    def draw(self, canvas: Canvas) -> None:
        """Draw the whole map as it is now. A recorder calls it as each tick ends."""

    def close(self) -> None:
        """Called once, after the world has closed, also if the run failed."""


def has_turn_order(kind: object) -> bool:
    """Whether a class is a `Game` that says whose turn it is."""
    return isinstance(kind, type) and issubclass(kind, Game) and kind.turn_order is not Game.turn_order
