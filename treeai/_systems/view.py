"""What a system's folder tells the tools about itself. Its `view` module has one `SystemView`, named `View`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, NamedTuple

from treeai._core.actors import Actor, Ground
from treeai._core.runtime import Runtime, TraceEvent
from treeai._language.schema.codecs import Codecs

Entry = dict[str, Any]  # an event as plain data, with at least a `kind` and an `actor`
Sections = defaultdict[str, Any]  # the parts of a recording's frame, by name


class DecisionWords(NamedTuple):
    """Turns a verdict into its `explanation`, and into its `log_line` on the page, which is a kind and a text."""

    explanation: Callable[[Any], str]
    log_line: Callable[[Any], list[str]]


class SystemView:
    """Override what the system needs. A tool makes one for each world that it watches.

    The static parts need no world, since they also serve a recording that is read back.
    """

    decisions: ClassVar[Mapping[str, DecisionWords]] = {}  # for each kind of question that the system's tasks note
    actor_section: ClassVar[str | None] = None  # the section of a frame in which it says how each actor stands

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime

    @staticmethod
    def entry(event: TraceEvent, codecs: Codecs) -> Entry | None:
        """One of the system's own trace events, as plain data."""
        return None

    @staticmethod
    def caption(entry: Mapping[str, Any]) -> str | None:
        """One of those entries, in words."""
        return None

    @staticmethod
    def about(header: Mapping[str, Any]) -> dict[str, Any]:
        """What the page needs to know of a whole recording."""
        return {}

    @staticmethod
    def page_fields(frame: Mapping[str, Any], ground: Ground) -> Iterable[tuple[str | None, str, Any]]:
        """The fields that a frame changes on the page: an actor's id or None for the world, a name, and the value."""
        return ()

    @staticmethod
    def actor_lines(id: str, data: Any) -> Iterable[str]:
        """An actor's part of the `actor_section`, in words for `treeai explain`."""
        return ()

    def header(self) -> dict[str, Any]:
        """The keys that it adds to a recording's header."""
        return {}

    def notice(self, event: TraceEvent) -> None:
        """Hear an event that is being recorded."""

    def sample(self, sections: Sections) -> None:
        """Add to a recording's frame what has changed since the last frame."""

    def place_of(self, actor: Actor) -> tuple[str, int] | None:
        """Where `treeai run` says that an actor was spawned, such as `("lane", 3)`."""
        return None

    def note_tick(self) -> None:
        """Keep what the report of `treeai run` needs of the tick that has just ended."""

    def report_table(self) -> tuple[str, Any] | None:
        """A heading, and something for rich to print, at the end of `treeai run`."""
        return None

    def report_data(self) -> dict[str, Any]:
        """The keys that it adds to `treeai run --json`."""
        return {}
