"""JSON Schemas for editors, from the same declarations that the loader reads with."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from treeai._assets.assets import KEYS_OF_OTHERS, KINDS
from treeai._assets.project import Project
from treeai._behavior.nodes.reading import MODIFIERS
from treeai._language.schema.catalog import Catalog, Extension
from treeai._language.schema.fields import RecordType
from treeai._language.schema.hints import record_of, summary
from treeai._language.schema.value_type import Schema, SchemaWriter
from treeai._language.yaml.files import PROJECT_FILE

_DRAFT = "http://json-schema.org/draft-07/schema#"
FOLDER = "schemas"
_ASSET = "asset.schema.json"
_PROJECT = "project.schema.json"


class _Mock(Extension):
    def arguments_schema(self, writer: SchemaWriter) -> Schema:
        return writer.described({}, self)  # it takes any parameters


def write_schemas(catalog: Catalog, folder: Path, mocked: Iterable[str] = ()) -> list[Path]:
    """Write the JSON Schemas, and return their files."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {folder / name: schema for name, schema in schemas(catalog, mocked).items()}
    for file, schema in files.items():
        file.write_text(_as_json(schema), encoding="utf-8", newline="\n")
    return list(files)


def editor_settings() -> dict[str, str]:
    """The files that hand a starter project's schemas to the YAML language server, by their paths in it."""
    assets = [f"{folder}/**/*.{suffix}" for folder in ("trees", "plans", "scenarios") for suffix in ("yaml", "yml")]
    wiring = {f"./{FOLDER}/{_ASSET}": assets, f"./{FOLDER}/{_PROJECT}": [PROJECT_FILE]}
    return {
        ".vscode/settings.json": _as_json({"yaml.schemas": wiring}),
        ".vscode/extensions.json": _as_json({"recommendations": ["redhat.vscode-yaml"]}),
    }


def _as_json(data: object) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def schemas(catalog: Catalog, mocked: Iterable[str] = ()) -> dict[str, Schema]:
    """By file name. `mocked` names tasks that exist only as a scenario's mocks."""
    catalog = with_mocks(catalog, mocked)
    return {_ASSET: _asset_schema(catalog), _PROJECT: _project_schema(catalog)}


def with_mocks(catalog: Catalog, mocked: Iterable[str]) -> Catalog:
    """A copy of a catalog that also has the tasks that exist only as a scenario's mocks."""
    catalog = catalog.copy()
    for name in sorted(set(mocked) - MODIFIERS.keys()):
        catalog.extensions["node"].setdefault(name, _Mock("node", name, None, "A task that a scenario mocks."))
    return catalog


def _asset_schema(catalog: Catalog) -> Schema:
    writer = SchemaWriter(catalog)
    return {
        "$schema": _DRAFT,
        "title": "A treeai asset",
        "type": ["object", "null"],
        "properties": {kind: {"description": summary(cls.__doc__)} for kind, cls in KINDS.items()},
        "anyOf": [{"required": [kind]} for kind in KINDS],
        "allOf": [{"if": _is_of_kind(kind), "then": _keys_schema(cls, writer)} for kind, cls in KINDS.items()],
        "definitions": writer.definitions,
    }


def _is_of_kind(kind: str) -> Schema:
    unless = {"not": {"required": [KEYS_OF_OTHERS[kind]]}} if kind in KEYS_OF_OTHERS else {}
    return {"type": "object", "required": [kind], **unless}


def _keys_schema(cls: type, writer: SchemaWriter) -> Schema:
    reference = record_of(cls).schema(writer)
    keys = writer.definitions[reference["$ref"].rpartition("/")[2]]
    if "extends" in keys["properties"]:  # a base may give all but the name, also within a record
        needed: Schema = {"required": keys.pop("required")} if len(keys["required"]) > 1 else {}
        for key, field in record_of(cls).fields.by_key.items():
            if isinstance(record := getattr(field.type, "type", field.type), RecordType) and record.fields.required:
                inner = writer.definitions[record.schema(writer)["$ref"].rpartition("/")[2]]
                needed.setdefault("properties", {})[key] = {"required": inner.pop("required")}
        keys |= {"if": {"required": ["extends"]}, "else": needed} if needed else {}
    return reference


def _project_schema(catalog: Catalog) -> Schema:
    writer = SchemaWriter(catalog)
    keys = record_of(Project).fields.schema(writer)
    return {"$schema": _DRAFT, "title": "A treeai project", **keys, "definitions": writer.definitions}
