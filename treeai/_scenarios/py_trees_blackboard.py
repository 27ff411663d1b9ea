"""py_trees has one blackboard for the process. Each run of a scenario gets a copy, to keep its writes to itself."""

from __future__ import annotations

import copy
import sys
from typing import Any, NamedTuple

from treeai._language.schema.values import copied


class _Contents(NamedTuple):
    """What the class `Blackboard` keeps, under these names."""

    storage: dict[str, Any]
    metadata: dict[str, Any]
    clients: dict[Any, str]


class _RunStorage(dict[str, Any]):
    """A run's values. They lead back to the process's, for a run that starts while this one is paused."""

    original: _Contents


class PrivateBoard:
    """One run's copy. It starts with what the program itself has stored, such as a plugin's configuration."""

    def __init__(self) -> None:
        self._own: _Contents | None = None
        board = _blackboard()
        self._original = None if board is None else _original_of(board)
        if self._original is not None:
            values, metadata, clients = self._original
            storage = _RunStorage(copied(dict(values)))
            storage.original = self._original
            self._own = _Contents(storage, copy.deepcopy(metadata), dict(clients))

    def install(self) -> None:
        """Have py_trees use this copy, until `remove` or another's `install`."""
        if self._own is not None:
            _fill(_blackboard(), self._own)

    def remove(self) -> None:
        """Give py_trees the program's own blackboard back."""
        if board := _blackboard():
            self._own = self._own or _contents_of(board)  # py_trees came in during this run, so it all is this run's
            self._original = self._original or _Contents({}, {}, {})
            _fill(board, self._original)


def _blackboard() -> Any:
    """py_trees' class, or None until it is imported, which is slow and most games never need."""
    return getattr(sys.modules.get("py_trees.blackboard"), "Blackboard", None)


def _contents_of(board: Any) -> _Contents:
    return _Contents(board.storage, board.metadata, board.clients)


def _original_of(board: Any) -> _Contents:
    return board.storage.original if isinstance(board.storage, _RunStorage) else _contents_of(board)


def _fill(board: Any, contents: _Contents) -> None:
    board.storage, board.metadata, board.clients = contents
