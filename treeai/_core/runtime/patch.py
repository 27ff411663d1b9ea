"""What a reload tells the systems about the edited assets, and where they note the state that they lose."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any, Protocol

from treeai._core.actors.actor import Actor
from treeai._core.diagnostics.errors import Location
from treeai._core.diagnostics.names import some
from treeai._core.diagnostics.warning_codes import Code


class Loss(BaseException):
    """Raised instead of a warning when losses are refused. It is not an `Exception`, so no node catches it."""


class Losses:
    """What a reload, a save or a restore could not keep. Actors that lose the same thing share one warning."""

    def __init__(self, *, are_refused: bool = False) -> None:
        self._are_refused = are_refused
        self._noted: dict[tuple[Code, str, Location | None], dict[Actor, None]] = {}

    @property
    def affected(self) -> list[Actor]:
        return list({actor: None for actors in self._noted.values() for actor in actors})

    def note(self, message: str, at: Location | None, actor: Actor | None, code: Code = Code.STATE_LOST) -> None:
        """Call this before doing what loses something: it raises `Loss` if losses are refused."""
        if self._are_refused and code is Code.STATE_LOST:
            raise Loss(f"{f'{at}: ' if at else ''}{_worded(message, [actor] if actor else [])}")
        self._noted.setdefault((code, message, at), {}).update({actor: None} if actor else {})

    def report(self, warn: Callable[[Code, str, Actor | None, Location | None], None]) -> None:
        for (code, message, at), actors in self._noted.items():
            warn(code, _worded(message, list(actors)), next(iter(actors), None), at)


def _worded(message: str, actors: list[Actor]) -> str:
    return f"{message}, for {some(repr(actor.id) for actor in actors)}" if actors else message


class Patch(Protocol):
    """Maps each old asset, node, state and transition to its new version, during a reload.

    Attributes:
        assets: The new table.
        edits: Each tree's edit, which is worked out once for all who run it.
        can_refuse: Whether a broken edit is an error. In a restore it is not, since the old assets cannot go on.
        restarts: Whether the edited brains and commands start again afterward.
        restarted: The actors whose brains have done so.
    """

    assets: Any
    losses: Losses
    edits: dict[Hashable, Any]
    can_refuse: bool
    restarts: bool
    restarted: list[Actor]

    def successor(self, old: Any) -> Any:
        """The new version of a definition, wherever it now is; or None."""

    def counterpart(self, old: Any) -> Any:
        """Find a node's new version, even if it has moved to another asset such as a subtree. None if it is gone."""

    def may_have_moved(self, modifier: str) -> bool:
        """Whether the edits added this modifier to any node, or added a call of a subtree."""

    def needed(self, old: Any, user: Actor | None) -> Any:
        """Find the new version of an asset in use. If there is none, raise `AssetError` or note the loss."""

    def stays(self, old: Any) -> bool:
        """Whether a node, a state or a transition has a successor in the same place."""

    def is_in_doubt(self, old: Any, is_ordered: bool) -> bool:
        """Whether this node's match is a guess, so that its parent cannot be sure where to resume."""

    def changes(self, old: Any) -> set[str]:
        """Which keys of a node or a transition mean something else now. A node's parameters are "parameters"."""

    def is_stale(self, old: Any) -> bool:
        """Whether an asset has been edited, or names an asset that has."""

    def is_untouched(self, old: Any) -> bool:
        """Whether an asset's own text is as it was, with every name in it."""

    def new_name(self, kind: str, name: str) -> str:
        """The name that an asset of some family, or a "shared" key, now has."""

    def new_keys(self, old: Any) -> Mapping[str, str]:
        """Map each old key of an asset's blackboard to its new name, even if the key is no longer declared."""

    def later(self, action: Callable[[], None]) -> None:
        """Put off an action that may run a game's code until every system has switched."""
