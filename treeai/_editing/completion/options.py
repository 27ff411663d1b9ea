"""Things that can be written, and their help, which is plain text."""

from __future__ import annotations

from typing import NamedTuple

from treeai._assets.listing import after_name, entry_of, parameter_of, parameter_text
from treeai._language.schema.catalog import Extension
from treeai._language.schema.codecs import Codecs
from treeai._language.schema.fields import Field
from treeai._language.yaml.items import Item


class Option(NamedTuple):
    """Something that can be written at a place.

    Attributes:
        name: What to write.
        kind: "field" for a key of the format or a parameter, and "word" for one of a fixed few. Or else a role of
            the registry, a family of assets, "state", "key", "shared", "name" for one that the engine provides,
            "property", "actor", "event", "tag" or "team".
        summary: What it is, in a line that starts with its name.
        help: More about it.
        is_key: Whether it is the key of a mapping, and so needs a value.
        extension: What is registered under the name.
    """

    name: str
    kind: str
    summary: str
    help: str = ""
    is_key: bool = False
    extension: Extension | None = None


def plain_option(name: str, kind: str, help: str = "") -> Option:
    return Option(name, kind, f"{name}: {kind.replace('_', ' ')}", help)


def field_option(field: Field, codecs: Codecs) -> Option:
    summary = parameter_text({**parameter_of(field, codecs), "description": ""}).rstrip(". ")
    return Option(field.key, "field", summary, field.description, is_key=True)


def extension_option(extension: Extension, codecs: Codecs) -> Option:
    entry = entry_of(extension, codecs)
    if extension.role == "function":
        return Option(
            extension.name, "function", extension.name + after_name(entry), entry["description"], False, extension
        )
    summary = f"{extension.name}: {entry['role'].replace('_', ' ')}{after_name(entry)}"
    parameters = "\n".join(parameter_text(parameter).strip() for parameter in entry["parameters"])
    return Option(
        extension.name, entry["role"], summary, _paragraphs(entry["description"], parameters), False, extension
    )


def key_option(name: str, kind: str, declaration: Item | None) -> Option:
    """The option of a "key" of a blackboard or a "shared" one."""
    summary = f"{name}: {'shared' if kind == 'shared' else 'blackboard'} key"
    is_default = declaration is not None and declaration.key is not None and declaration.key.text == name
    return Option(name, kind, summary, f"Starts as {declaration.inline()}." if declaration and is_default else "")


def written_option(name: str, kind: str, written: Item) -> Option:
    """The option of an asset or a state, with the description and the keys that it was written with."""
    description = written.get("description")
    keys = ", ".join(f"{key} = {default.inline()}" for key, default in written.entries("blackboard").items())
    return plain_option(name, kind, _paragraphs(description.text if description else "", keys and f"Keys: {keys}"))


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(text.strip() for text in texts if text)
