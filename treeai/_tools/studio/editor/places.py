"""Places in an asset, by paths that do not depend on shorthands.

A *path* is an address as it would be if everything were written in full. `wait: 2` has its duration at
`("wait", "duration")`, and a bare `Attack` has a place at `("Attack", "target")` that is still empty.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from treeai._assets.assets import kinds_among
from treeai._behavior.nodes.reading import MODIFIERS
from treeai._language.schema.catalog import Extension
from treeai._language.schema.fields import Field
from treeai._language.yaml.edits.paths import Address
from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.items import Item
from treeai._tools.studio.editor.forms import ANYTHING, CHILDREN, Form, Forms

_BEFORE_A_LEAF = ("name", "description", "if", "while")
_NO_ASSET = Form(noun="document")


@dataclass(eq=False)
class Place:
    """A value of a document, or the room for one.

    Attributes:
        address: Where it is in the YAML, or where it would be.
        item: What is written there, if anything is.
    """

    forms: Forms
    form: Form
    path: Address
    address: Address
    item: Item | None
    parent: Place | None = None
    field: Field | None = None

    def __post_init__(self) -> None:
        self._children: dict[str | int, Place] = {}

    @classmethod
    def at(cls, forms: Forms, documents: Sequence[Item], path: Sequence[object]) -> Place:
        """The place that a path leads to. Raises `Refused`."""
        index, *steps = path or [None]
        if type(index) is not int or not 0 <= index < len(documents):
            raise Refused("this asset is no longer in its file")
        kind = kind_of(documents[index])
        form = forms.asset(kind) if kind else _NO_ASSET
        place = cls(forms, form, (index,), (index,), documents[index])
        for step in steps:
            if not (isinstance(step, str) or (type(step) is int and step >= 0)):
                raise Refused("a path is made of keys and indexes")
            place = place.child(step)
        return place

    @property
    def step(self) -> str | int:
        return self.path[-1]

    @property
    def is_empty(self) -> bool:
        return self.item is None or self.item.value in (None, [], {})

    @property
    def entries(self) -> dict[str, Item]:
        return self.item.value if self.item and isinstance(self.item.value, dict) else {}

    @cached_property
    def kind(self) -> str:
        """The name of the extension that is written here, if the place takes one."""
        if not self.form.role or self.item is None:
            return ""
        if self.item.is_scalar:
            return self.item.text
        known = self.forms.catalog.extensions[self.form.role]
        names = (key for key in self.entries if key in known or (key not in self.form.fields and key not in MODIFIERS))
        return min(names, key=lambda key: key not in known, default="")

    @property
    def extension(self) -> Extension | None:
        catalog = self.forms.catalog
        known = catalog.extensions.get(self.form.role, {}).get(self.kind)
        return known or (catalog.spelled(self.form.role, self.kind) if self.form.role not in ("", "node") else None)

    @property
    def is_body(self) -> bool:
        """Whether it is what follows an extension's name."""
        return self.parent is not None and bool(self.parent.kind) and self.step == self.parent.kind

    @property
    def is_short(self) -> bool:
        """Whether one field's value is written in the place of the whole record."""
        is_long = self.item is not None and isinstance(self.item.value, dict) and self.form.has_longhand
        return self.form.shorthand is not None and not is_long

    @property
    def order(self) -> list[str]:
        """The order in which people write its keys: a node's modifiers go above its children."""
        keys = list(self.form.fields)
        if not self.kind:
            return keys
        has_children = self.extension is not None and self.extension.has_children
        first = [key for key in keys if key in _BEFORE_A_LEAF or (has_children and key != "on_exit")]
        return [*first, self.kind, *(key for key in keys if key not in first)]

    def child(self, step: str | int) -> Place:
        if step not in self._children:
            self._children[step] = self._child(step)
        return self._children[step]

    def _child(self, step: str | int) -> Place:
        item = self.item
        field = None
        address = (*self.address, step)
        if isinstance(step, int):
            form = self.form.element
            if item and isinstance(item.value, list):
                item = item.value[step] if step < len(item.value) else None
            elif step == 0 and not self.is_empty:  # one item, without its list
                address = self.address
            else:
                item = None
        elif self.kind and step == self.kind:
            form = self.forms.body(self.extension)
            item = self.entries.get(step)
        else:
            field = self.form.fields.get(step)
            form = self.forms.of(field.type) if field else self.form.values
            if step == self.form.shorthand and self.is_short:
                address = self.address
                item = None if self.is_empty else item
            else:
                item = None if self.is_short else self.entries.get(step)
        return Place(self.forms, form or self.forms.of(ANYTHING), (*self.path, step), address, item, self, field)

    def contents(self, written_only: bool = False) -> Iterator[Place]:
        """The places of a row's own keys, or a mapping's. An extension's parameters come before the keys beside it."""
        if self.kind:
            body = self.child(self.kind)
            is_unknown = body.form.values is not None or not (body.is_empty or body.is_short or body.entries)
            yield from [body] if is_unknown else body.contents(written_only)
        written = [self.form.shorthand] if self.form.shorthand and self.is_short else list(self.entries)
        for key in written if written_only else dict.fromkeys([*self.form.fields, *written]):
            if not (self.kind and key == self.kind):
                place = self.child(key)
                if place.item or not written_only:
                    yield place

    @property
    def is_mapping(self) -> bool:
        """Whether it is shown as keys of the designer's own, each with a value."""
        return self.form.values is not None and (self.is_empty or bool(self.entries))

    @property
    def is_slot(self) -> bool:
        """Whether what is written here, or would be, is rows of the outline."""
        if self.form.part is None:
            return False
        if self.item is None or self.item.value is None:
            takes_plain_list = self.form.element is not None and not self.takes_many
            return not (self.form.takes_text or takes_plain_list)
        if self.item.is_scalar:
            return not (self.form.takes_text or self.item.is_expression) and bool(self.form.role)
        return self.takes_many if isinstance(self.item.value, list) else bool(self.form.noun)

    @property
    def takes_many(self) -> bool:
        return self.form.part is not None and self.form.part is self.form.element

    @property
    def is_part(self) -> bool:
        """Whether it is a row of the outline."""
        if self.parent is None or self.item is None:
            return self.parent is None
        return (
            self.parent.is_slot
            if isinstance(self.step, int)
            else self.is_slot and bool(self.parts) and not self.takes_many
        )

    @property
    def holder(self) -> Place:
        """The nearest row above it, or the asset itself."""
        above = self.parent or self
        return above if above.is_part else above.holder

    @cached_property
    def parts(self) -> list[Place]:
        """The rows in a slot."""
        if self.item is None or self.item.value is None:
            return []
        if not self.takes_many:
            return [self]
        return [self.child(index) for index in range(len(self.item.value) if isinstance(self.item.value, list) else 1)]

    @property
    def has_room(self) -> bool:
        return self.takes_many or not self.parts

    def slots(self, written_only: bool = False) -> Iterator[Place]:
        """The places in a row that hold other rows."""
        for place in self.contents(written_only):
            if place.is_slot:
                yield place
            elif place.is_mapping:
                yield from place.slots(written_only)

    @property
    def is_beside(self) -> bool:
        """Whether it is a modifier, or another key beside an extension's name."""
        return self.parent is not None and bool(self.parent.form.role) and not self.is_body

    @property
    def is_children(self) -> bool:
        return self.step == CHILDREN and self.parent is not None and self.parent.is_body


def kind_of(document: Item) -> str:
    """The kind of a document's asset, or nothing if it names none."""
    return next(iter(kinds_among(document.value)), "") if isinstance(document.value, dict) else ""
