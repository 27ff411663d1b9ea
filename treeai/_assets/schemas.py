"""JSON Schemas for editors, from the same declarations that the loader reads with."""

from __future__ import annotations

from collections.abc import Iterable

from treeai._assets.loader import KINDS
from treeai._assets.project import Project
from treeai._language.catalog import Catalog, Extension
from treeai._language.hints import record_of, summary
from treeai._language.kind import Schema, SchemaWriter

_DRAFT = "http://json-schema.org/draft-07/schema#"


def schemas(catalog: Catalog, mocked: Iterable[str] = ()) -> dict[str, Schema]:
    """By file name. `mocked` names tasks that exist only as a scenario's mocks."""
    catalog = catalog.copy()
    for name in mocked:
        catalog.extensions["node"].setdefault(name, Extension("node", name, None, "A mock."))
    return {"asset.schema.json": _asset_schema(catalog), "project.schema.json": _project_schema(catalog)}


def _asset_schema(catalog: Catalog) -> Schema:
    writer = SchemaWriter(catalog)
    return {
        "$schema": _DRAFT,
        "title": "A treeai asset",
        "type": ["object", "null"],
        "properties": {kind: {"description": summary(cls.__doc__)} for kind, cls in KINDS.items()},
        "anyOf": [{"required": [kind]} for kind in KINDS],
        "allOf": [
            {"if": {"type": "object", "required": [kind]}, "then": record_of(cls).schema(writer)}
            for kind, cls in KINDS.items()
        ],
        "definitions": writer.definitions,
    }


def _project_schema(catalog: Catalog) -> Schema:
    return {"$schema": _DRAFT, "title": "A treeai project", **record_of(Project).fields.schema(SchemaWriter(catalog))}
