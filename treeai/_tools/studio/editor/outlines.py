"""An asset as the rows of an outline, each with the problems that are its own."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from treeai._behavior.nodes.definitions import GATES
from treeai._core.diagnostics import Diagnostic, Location
from treeai._language.yaml.edits.paths import Address
from treeai._language.yaml.items import Item
from treeai._outline.outliner import node_kind
from treeai._tools.graphs.styles import STYLES
from treeai._tools.studio.editor.places import Place, kind_of
from treeai._tools.studio.editor.rearranging import beside_key, inner_slots

_NAMING = ("name", "id", "to")  # a transition goes by its target
_USUAL_SLOTS = ("children", "root", "run", "tasks")  # their rows need no word on what they are
_LONGEST_DETAIL = 200


class Outline:
    """The rows of one document, parents first.

    Attributes:
        depths: Each row's level.
        problems: The diagnostics of each row that has some, each with the address that it blames.
    """

    def __init__(self, top: Place, diagnostics: Iterable[Diagnostic]) -> None:
        self.top = top
        self.depths = dict(_walk(top))
        self._by_address = {part.address: part for part in self.depths}
        self.problems: dict[Address, list[tuple[Address, Diagnostic]]] = {}
        for diagnostic in diagnostics:
            address = self.address_at(diagnostic.location or Location(""))
            self.problems.setdefault(self._row_of(address).path, []).append((address, diagnostic))

    def row_at(self, at: Location) -> Place:
        return self._row_of(self.address_at(at))

    def address_at(self, at: Location) -> Address:
        """The address of the innermost value that a location is in, or whose key it is in."""
        address = self.top.address
        item = self.top.item
        while item is not None and not item.is_scalar and at > item.at:
            steps, starts = self._starts.get(item) or self._starts.setdefault(item, _starts_in(item))
            if not (count := bisect_right(starts, at)):
                break
            address = (*address, steps[count - 1])
            item = item.value[steps[count - 1]]
        if item is not None and isinstance(item.value, list) and item.value and at == item.value[0].at:
            return (*address, 0)
        return address

    @cached_property
    def _starts(self) -> dict[Item, tuple[list[Any], list[Location]]]:
        return {}

    def _row_of(self, address: Address) -> Place:
        while address not in self._by_address:
            address = address[:-1]
        return self._by_address[address]

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """The rows as the page takes them."""
        accepted: dict[object, list[str]] = {}  # all the rows of a kind accept the same, unless a slot of one is full
        rows = []
        for part, depth in self.depths.items():
            kind = (part.form, part.kind, *part.entries) if part.form.role and part.kind else part
            if kind not in accepted or (accepted[kind] and not part.child(part.kind).form.shorthand):
                accepted[kind] = [slot.form.part.noun for slot in inner_slots(part) if slot.form.part]
            problems = [diagnostic for _, diagnostic in self.problems.get(part.path, ())]
            rows.append(
                {
                    "path": part.path,
                    "depth": depth,
                    "line": part.item.at.line if part.item else 0,
                    "noun": part.form.noun,
                    "style": _style(part),
                    "accepts": accepted[kind],
                    "is_beside": bool(beside_key(part)),
                    "problems": list(map(problem_data, problems)),
                    **wording(part),
                }
            )
        return rows


def problem_data(diagnostic: Diagnostic) -> dict[str, Any]:
    line = diagnostic.location.line if diagnostic.location else 0
    return {"severity": diagnostic.severity, "message": diagnostic.message, "line": line}


def wording(part: Place) -> dict[str, Any]:
    """What a row says: a `tag` for what it is, its `title`, its `kind`, its `modifiers`, and the rest as `details`."""
    naming = _NAMING if part.parent or part.item is None else (kind_of(part.item),)
    title = ""
    modifiers = []
    details = []
    for place in part.contents(written_only=True):
        if place.is_slot or (place.step == "description" and (part.form.role or not part.parent)):
            continue
        text = " ".join(place.item.inline()[:_LONGEST_DETAIL].split()) if place.item else ""
        text = text.removeprefix("{").removesuffix("}") if place.entries and place.address[-1] == part.kind else text
        is_bare = place.is_body or (place.parent and place.parent.is_short)
        if place.step in naming and place.parent is part:
            title = text
        elif place.is_beside or place.step == "if":
            modifiers.append(f"{place.step}: {text}")
        elif place.step == "description":
            title = title or text
        elif part.parent and text:
            details.append(text if is_bare else f"{place.step}: {text}")
    return {
        "tag": _tag(part),
        "title": title,
        "kind": part.kind,
        "modifiers": modifiers,
        "details": ", ".join(details)[:_LONGEST_DETAIL],
    }


def _style(part: Place) -> str:
    """The kind that gives a row its colours in a graph."""
    if part.form.role == "node":
        return node_kind(part.kind, bool(part.extension and part.extension.has_children))
    kind = kind_of(part.item) if part.item and not part.parent else part.form.noun
    return kind if kind in STYLES else "entry"


def slot_name(slot: Place) -> str:
    """What one row in a slot is called: an "actor" in `actors`, a "target source" in `target_sources`."""
    form = slot.form.part or slot.form
    if slot.field is None:
        return str(slot.step)
    if slot.takes_many and not form.role:
        return form.noun
    return "child" if slot.is_children else str(slot.step).replace("_", " ").removesuffix("s" * slot.takes_many)


def _tag(part: Place) -> str:
    slot = part.parent if isinstance(part.step, int) and part.parent else part
    if slot.parent is None:
        return part.form.noun
    return "" if part.form.role and slot.step in _USUAL_SLOTS else slot_name(slot)


def _walk(top: Place) -> Iterator[tuple[Place, int]]:
    waiting = [(top, 0)]
    while waiting:
        part, depth = waiting.pop()
        yield part, depth
        # A modifier such as `claim` comes first, or it would look like the node's last child.
        slots = sorted(part.slots(written_only=True), key=lambda slot: not (slot.is_beside and slot.step in GATES))
        below = [inner for slot in slots for inner in slot.parts]
        waiting += ((inner, depth + 1) for inner in reversed(below))


def _starts_in(item: Item) -> tuple[list[Any], list[Location]]:
    """The steps into a collection in the order of the text, and where each starts."""
    entries = item.value.items() if isinstance(item.value, dict) else enumerate(item.value)
    ordered = sorted(entries, key=lambda entry: entry[1].key_at)
    return [step for step, _ in ordered], [inner.key_at for _, inner in ordered]
