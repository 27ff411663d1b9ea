"""The breakpoints that have been set. Each stays on its row through edits."""

from __future__ import annotations

import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any, Literal, NamedTuple

from treeai._assets.assets import Assets, library_of
from treeai._core.errors import Error
from treeai._core.names import normal
from treeai._outline.pairing import asset_id
from treeai._studio.expressions import TypedExpression
from treeai._studio.requests import Handler
from treeai._studio.subjects import Edit, Subject, Version

Kind = Literal["enter", "success", "failure", "state", "transition", "order", "error", "expression", "expectation"]
ON_NODES = ("enter", "success", "failure")
_ROWS = dict.fromkeys(ON_NODES, "node") | {"state": "state", "transition": "transition"}
_MOST_BREAKPOINTS = 200


class Anchor(NamedTuple):
    """What a breakpoint is set on: its id in the last version that had it."""

    id: str
    version: Version

    @property
    def subject(self) -> Subject:
        return self.version.subjects[self.id]


@dataclass(eq=False)
class Breakpoint:
    """A reason to stop.

    Attributes:
        anchor: Its node, state, transition or command. None is any.
        actor: The id of the one actor that it is for. None is all.
        condition: Must hold too. For the kind "expression" it is all there is, and stops the world as it becomes true.
        is_gone: Whether the assets no longer have its anchor. Another row may have that id now.
        problem: Why its condition last failed, if it did.
        holds: Whether an expression is true now, so that it cannot become so.
    """

    id: int
    kind: Kind
    anchor: Anchor | None
    actor: str | None
    condition: TypedExpression | None
    is_enabled: bool
    is_gone: bool = False
    hits: int = 0
    problem: str | None = None
    holds: bool = False

    def is_on(self, subject: str | None) -> bool:
        return self.anchor is None or (self.anchor.id == subject and not self.is_gone)

    def to_dict(self) -> dict[str, Any]:
        anchor = self.anchor
        return {
            **{key: getattr(self, key) for key in ("id", "kind", "actor", "hits", "problem", "holds")},
            "subject": anchor.id if anchor and not self.is_gone else None,
            "about": anchor and anchor.subject._asdict(),
            "gone": self.is_gone,
            "condition": self.condition and self.condition.text,
            "enabled": self.is_enabled,
        }


class Breakpoints:
    """The page's requests come on the server's threads, and `follow` is called on the world's.

    Attributes:
        all: By id. It is replaced and never changed, so any thread can go through it.
        version: The assets that the ids are of.
        edit: What led to those.
    """

    def __init__(self) -> None:
        self.all: dict[int, Breakpoint] = {}
        self.version: Version | None = None
        self.edit: Edit | None = None
        self._lock = threading.Lock()
        self._ids = count(1)

    @property
    def handlers(self) -> dict[str, Handler]:
        own = (self.set_breakpoint, self.enable_breakpoint, self.remove_breakpoint, self.moves, self.command_names)
        return {f"debug.{one.__name__}": one for one in own}

    def follow(self, assets: Assets) -> Edit | None:
        """Go on with some assets, and give the edit if they are others.

        A breakpoint whose row is gone waits for that to come back, as by an undo.
        """
        before = self.version
        if before and before.assets is assets:
            return None
        with self._lock:
            self.version = now = Version(assets, before.number + 1 if before else 0)
            edit_from = cache(lambda version: Edit(version, now))
            self.edit = edit_from(before) if before else None
            for one in self.all.values():
                if anchor := one.anchor:
                    id = edit_from(anchor.version).ids[anchor.id]
                    if id and (not one.is_gone or now.subjects[id].name == anchor.subject.name):
                        one.anchor, one.is_gone = Anchor(id, now), False
                    else:
                        one.is_gone = True
                with suppress(Error):  # a condition whose function is gone keeps the one that it had
                    one.condition = one.condition and TypedExpression(one.condition.text, library_of(assets).catalog)
        return self.edit

    def moves(self, version: int) -> dict[str, str | None] | None:
        """The ids that have changed since that version, or None unless it is the one before this."""
        edit = self.edit
        if edit is None or edit.before.number != version:
            return None
        return {old: new for old, new in edit.ids.items() if old != new}

    def command_names(self) -> list[str]:
        return sorted(self.version.assets.names("command")) if self.version else []

    def set_breakpoint(
        self,
        kind: Kind,
        subject: str | None = None,
        actor: str | None = None,
        condition: str | None = None,
        enabled: bool = True,
        id: int | None = None,
        version: int | None = None,
    ) -> int:
        """Add a breakpoint, or change the one with that id, which stays on its row. Gives its id.

        `subject` is a command's name, or the id that a row has in `version`.
        """
        if kind == "expression" and not (condition or "").strip():
            raise Error("type the expression that is to stop the world")
        with self._lock:
            if self.version is None:
                raise Error("the project has not loaded yet")
            old = self.all.get(id or 0)
            if old is None and len(self.all) >= _MOST_BREAKPOINTS:
                raise Error(f"the limit is {_MOST_BREAKPOINTS} breakpoints")
            catalog = library_of(self.version.assets).catalog
            test = TypedExpression(condition, catalog) if condition and condition.strip() else None
            new = Breakpoint(old.id if old else next(self._ids), kind, None, normal(actor or "") or None, test, enabled)
            if old and old.anchor and old.anchor.subject.kind == _ROWS.get(kind):
                new.anchor, new.is_gone = old.anchor, old.is_gone
            else:
                new.anchor = _anchor(kind, subject, self.version, version)
            new.hits = old.hits if old else 0
            self.all = self.all | {new.id: new}
        return new.id

    def enable_breakpoint(self, id: int, enabled: bool) -> None:
        if one := self.all.get(id):
            one.is_enabled = enabled

    def remove_breakpoint(self, id: int) -> None:
        with self._lock:
            self.all = {key: one for key, one in self.all.items() if key != id}


def _anchor(kind: Kind, subject: str | None, version: Version, seen: int | None) -> Anchor | None:
    if not subject:
        if kind in ON_NODES:
            raise Error("a breakpoint on a node needs the node's id")
        return None
    if kind == "order":
        try:
            return Anchor(asset_id("command", library_of(version.assets).find("command", subject).name), version)
        except LookupError as error:
            raise Error(str(error)) from None
    if seen not in (None, version.number):
        raise Error("the files have changed meanwhile. Choose the row again")
    if subject not in version.subjects or version.subjects[subject].kind != _ROWS.get(kind):
        raise Error(f"the assets have no such {_ROWS.get(kind, 'row')}")
    return Anchor(subject, version)
