"""An outline: any asset as a tree of parts, which graphs draw and the matcher compares."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from treeai._core.diagnostics import Location


@dataclass(frozen=True)
class Setting:
    """One key of a part.

    Attributes:
        text: Its value as it was typed.
        meaning: The same for every spelling of the value. None if it only repeats the default.
        is_modifier: Whether it says when the part runs, rather than what it does.
        is_bare: Whether the value speaks for itself, like the 2 of `wait: 2`.
        block: The value on several lines, if it reads better so.
        group: The key of the mapping that it is in, such as `blackboard`. Its own key starts with that and a dot.
    """

    text: str
    meaning: str | None
    is_modifier: bool = False
    is_bare: bool = False
    block: tuple[str, ...] = ()
    group: str = ""

    def lines(self, key: str) -> list[str]:
        if self.is_bare:
            return list(self.block or [self.text])
        return [f"{key}:", *(f"  {line}" for line in self.block)] if self.block else [f"{key}: {self.text}"]


@dataclass(eq=False)
class Part:
    """An asset, a node, a state, a batch and so on. One that has a `target` is drawn as an arrow to it.

    Attributes:
        kind: What gives it its shape and colour.
        type: The word for it in YAML, such as `reactive_selector`, `MoveTo` or `state`.
        role: What it is to its parent. Order counts only among the children of one role.
        mark: What a diff says of it.
        start: How selecting its parent may lead to this state: `first`, `else`, `random` or `utility`.
        source: The asset, node, state or transition that it stands for.
    """

    kind: str
    type: str
    name: str = ""
    at: Location | None = None
    settings: dict[str, Setting] = field(default_factory=dict)
    children: list[Part] = field(default_factory=list, repr=False)
    role: str = "child"
    target: Part | None = field(default=None, repr=False)
    mark: str = ""
    start: str = ""
    source: object = field(default=None, repr=False)

    def walk(self) -> Iterator[Part]:
        """This part and all below it, parents first."""
        waiting = [self]
        while waiting:
            part = waiting.pop()
            yield part
            waiting.extend(reversed(part.children))

    def lines(self, *, modifiers: bool) -> list[str]:
        """The part's modifiers or its parameters, as the lines of a label."""
        groups: dict[str, list[str]] = {"": []}
        for key, setting in self.settings.items():
            if key != "description" and setting.is_modifier == modifiers:
                groups.setdefault(setting.group, []).extend(setting.lines(key.removeprefix(f"{setting.group}.")))
        lines = groups.pop("")
        for group, members in groups.items():
            lines += [f"{group}:", *(f"  {line}" for line in members)]
        return lines


def arrow(role: str, target: Part) -> Part:
    return Part("arrow", role, role=role, target=target)
