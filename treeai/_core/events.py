"""Events, and the queues in which they wait."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treeai._core.context import Context

INBOX_SIZE = 1024


@dataclass(frozen=True, eq=False, slots=True)
class Event:
    """A tag with a payload, sent to an actor."""

    tag: str
    payload: dict[str, Any] = field(default_factory=dict)

    _visible = ("tag", "payload")


@dataclass(eq=False, slots=True)
class Inbox:
    """One state tree's queue of events, and its active path for those who watch."""

    ctx: Context
    events: list[Event] = field(default_factory=list)
    state: str | None = None
    overflowing: bool = False
    permanent: bool = False  # a brain's own inbox also collects while its tree is between runs
