"""`treeai.Studio`."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Protocol, Self

from treeai._core.diagnostics import Error
from treeai._world.world import World

if TYPE_CHECKING:
    from py_trees.trees import BehaviourTree


class _Running(Protocol):
    """`InGame` or `OnPyTrees`. They are imported only by name, so that a frozen game does not take in the server."""

    url: str

    def poll(self) -> bool: ...

    def close(self) -> None: ...


class Studio:
    """This serves the studio for a game's world, and prints its address. Use it in a `with`, and `poll` between ticks.

    Args:
        world: The world to debug. While a page is open, edits to its asset files are reloaded into it.
            It may also be a `py_trees.trees.BehaviourTree`, whose ticks wait while paused if nothing calls `poll`.
        port: The port on this machine's loopback address. By default, any that is free.
    """

    def __init__(self, world: World | BehaviourTree, *, port: int = 0) -> None:
        self._world = world
        self._port = port
        self._running: _Running | None = None

    def __enter__(self) -> Self:
        file, host = ("in_game", "InGame") if isinstance(self._world, World) else ("on_py_trees", "OnPyTrees")
        try:
            module = importlib.import_module(f"treeai._tools.studio.{file}")
        except ModuleNotFoundError as error:
            raise Error(f"the studio needs {error.name}, which is missing. A frozen game has no studio") from error
        self._running = getattr(module, host)(self._world, self._port)
        print(self.url, flush=True)
        return self

    def __exit__(self, *exception: object) -> None:
        running = self._entered
        self._running = None
        running.close()

    @property
    def url(self) -> str:
        """The page's address. Its token lets whoever has it read and change the game."""
        return self._entered.url

    def poll(self) -> bool:
        """Do what the page has asked for. Returns whether the game should tick, which is false while it is paused."""
        return self._entered.poll()

    @property
    def _entered(self) -> _Running:
        if self._running is None:
            raise Error("a studio works only inside 'with', as in: with treeai.Studio(world) as studio")
        return self._running
