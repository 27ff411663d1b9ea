"""The result of a tick."""

from enum import Enum


class Status(Enum):
    """A node reports `SUCCESS`, `FAILURE` or `RUNNING`. A task's `exit` may also be given `INTERRUPTED`."""

    SUCCESS = "success"
    FAILURE = "failure"
    RUNNING = "running"
    INTERRUPTED = "interrupted"

    __hash__ = object.__hash__  # Enum's own is a call into Python


# Looking a member up on its class is slow enough to show in a tick.
SUCCESS = Status.SUCCESS
FAILURE = Status.FAILURE
RUNNING = Status.RUNNING
INTERRUPTED = Status.INTERRUPTED
