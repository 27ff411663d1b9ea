"""py_trees behaviours as the tools see them. This file does not import py_trees, which most games never load."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

from treeai._core.actors import Actor
from treeai._core.runtime import TraceEvent

INSIDE = "//"  # in a behaviour's id, between that of the node which hosts it and its own path
WATCHED = "py_trees:"  # stands for that node in a tree that treeai does not run
WATCHED_ACTOR = "tree"
NOT_TICKED = "."
STATUSES = {"S": "success", "F": "failure", "R": "running", "I": "interrupted", "E": "error"}


class Row(NamedTuple):
    """One behaviour. Rows come in a tuple, parents first, and `parent` is an index there."""

    id: str
    name: str
    kind: str
    parameters: tuple[tuple[str, str], ...]
    location: str
    parent: int | None


class Behaviours(ABC):
    """A tree of behaviours, as its latest tick left it.

    Attributes:
        statuses: For each row, a letter of `STATUSES` or else `NOT_TICKED`.
    """

    rows: tuple[Row, ...]
    statuses: str

    @abstractmethod
    def feedback(self) -> list[object]:
        """Each row's `feedback_message`. Programs put more than text there."""

    @abstractmethod
    def values(self) -> dict[str, Any]:
        """Its part of py_trees' blackboard."""


@dataclass(slots=True)
class BehavioursTicked(TraceEvent):
    """Hosted behaviours were ticked or stopped. `call` is made from the node that hosts them, as a subtree's is."""

    actor: Actor
    call: str
    behaviours: Behaviours


@dataclass(slots=True)
class BehaviourEntered(TraceEvent):
    """A behaviour that was not running has been ticked. py_trees tells of that only after a leaf's `update`."""

    actor: Actor
    call: str
    row: Row


@dataclass(slots=True)
class BehaviourFinished(TraceEvent):
    """A behaviour has ended, with the `outcome` "success" or "failure"."""

    actor: Actor
    call: str
    row: Row
    outcome: str
