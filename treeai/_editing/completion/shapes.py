"""The keys and the fixed words that fit a place. They come from the schema, so they cannot disagree with the loader."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from treeai._assets.assets import KINDS
from treeai._assets.project import Project
from treeai._editing.completion.options import Option, extension_option, field_option, plain_option
from treeai._editing.completion.places import Place
from treeai._language.schema.catalog import Catalog, Extension
from treeai._language.schema.fields import Field
from treeai._language.schema.hints import record_of, summary
from treeai._language.schema.value_type import Schema, SchemaWriter
from treeai._language.yaml.files import PROJECT_FILE

_SUBJECT = "subject"


class _Writer(SchemaWriter):
    """Writes schemas whose parts keep the field or the extension that they describe."""

    def described(self, schema: Schema, subject: Field | Extension) -> Schema:
        return {_SUBJECT: subject, "allOf": [schema]}


class Shape(NamedTuple):
    """The forms that an item may take, and the innermost field that it is in."""

    forms: list[Schema]
    field: Field | None


class Shapes:
    """The shapes of the documents that a catalog allows."""

    def __init__(self, catalog: Catalog) -> None:
        self._writer = _Writer(catalog)
        self._codecs = catalog.codecs
        self.option_of = cache(lambda extension: extension_option(extension, catalog.codecs))

    def at(self, place: Place) -> Shape:
        """The shape of the value at a place, or of the mapping that has its key."""
        cls = _class_of(place)
        forms = list(self._forms([record_of(cls).schema(self._writer)] if cls else []))
        field = None
        for step in place.steps[: -1 if place.is_key else None]:
            forms = list(self._forms(_inside(form, step) for form in forms))
            for subject in (form[_SUBJECT] for form in forms if _SUBJECT in form):
                if isinstance(subject, Field):
                    field = subject
                elif isinstance(step, str) and subject.name == step:
                    field = subject.parameters.by_key.get(subject.shorthand)
        return Shape(forms, field)

    def keys(self, place: Place, shape: Shape) -> Iterator[Option]:
        """The keys that a mapping can have and has not yet."""
        if len(place.steps) == 1 and _class_of(place) is None:
            yield from (
                Option(kind, "field", f"{kind}: a name", summary(cls.__doc__), True) for kind, cls in KINDS.items()
            )
        given = place.above(1).value
        subjects = {key: part.get(_SUBJECT) for form in shape.forms for key, part in form.get("properties", {}).items()}
        has_extension = any(isinstance(subjects.get(key), Extension) for key in given)
        for key, subject in subjects.items():
            if key in given or (isinstance(subject, Extension) and has_extension):
                continue
            if isinstance(subject, Extension):
                yield self.option_of(subject)
            else:
                yield field_option(subject, self._codecs) if subject else Option(key, "field", key)

    def words(self, shape: Shape) -> Iterator[Option]:
        """The scalars that are listed as values."""
        for form in shape.forms:
            if isinstance(form.get(_SUBJECT), Extension) and "const" in form["allOf"][0]:
                yield self.option_of(form[_SUBJECT])
            for word in ("true", "false") if form.get("type") == "boolean" else form.get("enum", ()):
                yield plain_option(str(word), "word", shape.field.description if shape.field else "")

    def _forms(self, schemas: Iterable[object]) -> Iterator[Schema]:
        """The schemas, and all that they refer to or are made of."""
        waiting = list(schemas)[::-1]
        seen = set()
        while waiting:
            schema = waiting.pop()
            if isinstance(schema, dict) and id(schema) not in seen:
                seen.add(id(schema))
                yield schema
                target = self._writer.definitions.get(schema.get("$ref", "").rpartition("/")[2])
                parts = [
                    target,
                    *schema.get("allOf", ()),
                    *schema.get("anyOf", ()),
                    schema.get("then"),
                    schema.get("else"),
                ]
                waiting += reversed(parts)


def _class_of(place: Place) -> type | None:
    if place.document.at.file.rpartition("/")[2] == PROJECT_FILE:
        return Project
    return next((cls for kind, cls in KINDS.items() if place.document.get(kind)), None)


def _inside(form: Schema, step: str | int) -> object:
    if isinstance(step, int):
        return form.get("items")
    return form.get("properties", {}).get(step, form.get("additionalProperties"))
