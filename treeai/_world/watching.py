"""Reloading a world's assets whenever their files change."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from treeai._assets.assets import library_of
from treeai._assets.live.changes import FileWatch
from treeai._core.diagnostics import AssetError
from treeai._core.runtime import logger

if TYPE_CHECKING:
    from treeai._world.world import World


class Watcher:
    """A watcher reloads a world's assets when their files change. Use it in a `with`, and call `poll` between ticks.

    Args:
        world: The world to keep current.
        on_reload: Given the ids of the actors that lost something, as `World.reload` returns them.
        on_error: Given the `AssetError` of a broken edit, while the old assets go on. By default it is logged.
        keep_state: As for `World.reload`.
    """

    def __init__(
        self,
        world: World,
        on_reload: Callable[[list[str]], object] | None = None,
        on_error: Callable[[AssetError], object] | None = None,
        *,
        keep_state: bool = True,
    ) -> None:
        self._keep_state = keep_state
        self._world = world
        self._on_reload = on_reload
        self._on_error = on_error or (lambda error: logger.error("%s", error))
        self._watch = FileWatch(library_of(world.assets).sources)

    def __enter__(self) -> Self:
        self._watch.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._watch.__exit__()

    def poll(self) -> bool:
        """Reload if a file has changed, and say whether new assets took effect. It never waits."""
        if not self._watch.take():
            return False
        try:
            restarted = self._world.reload(keep_state=self._keep_state)
        except AssetError as error:
            self._on_error(error)
            return False
        if self._on_reload is not None:
            self._on_reload([actor.id for actor in restarted])
        return True
