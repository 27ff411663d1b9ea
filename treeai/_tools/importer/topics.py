"""An import's warnings, and the topics by which they are grouped."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from itertools import groupby
from typing import Any

from treeai._core.diagnostics import Diagnostic, Location, counted, some

_MOST_MESSAGES = 10  # that are printed of a topic that changes meaning
_MOST_NOTES = 3  # and of any other


class Topic(Enum):
    """What a warning is about. The most serious comes first, and those before `GUESSES` change what a tree does."""

    # While importing: `treeai import` gives these. They point into the XML, so no comment silences them.
    VERSION = "Files that may be of another version"
    """The XML may have been written for another version of BehaviorTree.CPP than the one that was assumed.

    Cure: Give `--btcpp`.
    """

    PLACEHOLDERS = "Trees that are defined elsewhere"
    """A subtree is not defined in the imported files, so a placeholder stands for it.

    Cure: Import its file too.
    """

    UNCONVERTED = "Not converted"
    """A part of the XML could not be converted.

    Cure: Write it in the YAML.
    """

    VALUES = "Values that differ"
    """An expression may give another value than it did in the original.

    Cure: Check the expression.
    """

    FLOW = "Nodes that run differently"
    """A node may choose or run its children differently than it did in the original.

    Cure: Check the branch.
    """

    UNSET = "Keys that nothing sets"
    """A blackboard key is read, but nothing in the imported trees sets it.

    Cure: Give it a default, or set it from the game.
    """

    INPUTS = "Inputs that are read once"
    """An input is read once, on entry.

    Cure: Read the key in the task, if it must follow changes.
    """

    TIMING = "Timing"
    """A node takes another number of ticks than it did in the original.

    Cure: Check whatever depends on the timing.
    """

    GUESSES = "Guesses about custom nodes"
    """A custom node's kind or ports were guessed.

    Cure: Import its model too.
    """

    UNUSED = "Left out, with no effect"
    """A part of the XML had no effect, and was left out.

    Cure: Nothing.
    """

    NAMES = "New names"
    """A name was changed to one that treeai accepts.

    Cure: Use the new one.
    """

    @property
    def code(self) -> str:
        return f"import-{self.name.lower()}"

    @property
    def rank(self) -> int:
        return list(Topic).index(self)

    @property
    def changes_meaning(self) -> bool:
        return self.rank < Topic.GUESSES.rank


@dataclass(frozen=True)
class TopicWarning(Diagnostic):
    """A warning about a place in the XML, with its topic."""

    topic: Topic = field(kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "topic": self.topic.name.lower(), "changes_meaning": self.topic.changes_meaning}


def by_topic(warnings: Iterable[TopicWarning]) -> list[TopicWarning]:
    """Sort warnings by topic and then by place, without repeats."""
    return sorted(dict.fromkeys(warnings), key=lambda warning: (warning.topic.rank, warning.location or Location("")))


def summary(warnings: Iterable[TopicWarning]) -> Iterator[str]:
    """Yield the lines of a report on sorted warnings: each topic's first messages, and each message once."""
    for topic, group in groupby(warnings, lambda warning: warning.topic):
        alike: dict[str, list[TopicWarning]] = {}
        for warning in group:
            alike.setdefault(warning.message, []).append(warning)
        repeats = list(alike.values())
        most = len(repeats) if topic is Topic.PLACEHOLDERS else _MOST_MESSAGES if topic.changes_meaning else _MOST_NOTES
        count = counted(sum(map(len, repeats)), "warning")
        yield f"{topic.value} ({count}{', changes meaning' * topic.changes_meaning})"
        for first, *others in repeats[:most]:
            yield f"  {first}"
            if others:
                yield f"    also at {some(str(other.location) for other in others)}"
        if hidden := sum(map(len, repeats[most:])):
            yield f"  and {hidden} more, which --json lists and the YAML has as comments"
