"""The pages of what YAML can say. They are made of what `treeai tasks` lists and the JSON Schemas describe."""

import json
import math
import re
from collections.abc import Iterator

import treeai.sandbox
from scripts.reference.markdown import anchor, docstring, entries, prose, table
from treeai._assets.assets import KINDS
from treeai._assets.listing import after_name, entry_of, parameter_of
from treeai._assets.project import Project
from treeai._assets.registry import catalog_of
from treeai._behavior.nodes.reading import MODIFIERS, PLACES
from treeai._language.schema.catalog import Extension
from treeai._language.schema.fields import Field, Fields, RecordType
from treeai._language.schema.hints import record_of, summary
from treeai._language.schema.scalars import Choice
from treeai._language.schema.value_type import Computable, SchemaWriter, ValueType
from treeai.sandbox import _properties

ASSETS = """\
An asset is a YAML document. Its kind is the key that holds its name, as in `behavior_tree: guard`. A file may hold
several, with `---` between them. A key without a default may be left out, unless it is required.

A duration is in seconds, or is written as `250ms`, `1.5s`, `2min` or `1/60`. A position is `[x, y]` or `[x, y, z]`."""
NODES = """\
A node is one kind, such as `sequence` or a [task](tasks.md), with any [modifiers](#modifiers) beside it. A node that
has children takes them as a list, or under `children` if it also has parameters."""
MODIFIERS_TEXT = "A modifier is a key beside a node's kind, as in `{wait: 2s, if: alert}`."
TASKS = """\
A task is a node without children. An instant one finishes within its tick, and a long one may run for many. Write its
parameters under its name, as in `MoveTo: {to: [3, 4]}`. A value that starts with `=` is an expression, as in
`to: =foe`. `treeai tasks` lists these together with your game's own."""
SOURCES = """\
These are written like tasks: a name alone, or a name with its parameters, as in `Actors: {team: other}`. The *context*
is the actor that runs the plan or the tree."""
FUNCTIONS = "Any expression can call these. An argument in square brackets may be left out."
SANDBOX = "These come with the plugin `treeai.sandbox`."
ROLES = {"source": "Sources", "filter": "Filters", "allocator": "Allocators", "spawn_strategy": "Spawn strategies"}
# Where the parts of the schema that are no records are described.
LISTS = {"node": "nodes.md", "game": "assets.md#games"} | {
    role: f"sources.md#{anchor(title)}" for role, title in ROLES.items()
}
_DURATIONS = re.escape(", such as 2, 250ms, 1.5s or 2min")  # the page of assets says that once


class Writer(SchemaWriter):
    """Writes the pages. It asks each key for its schema, to learn which records the key can hold."""

    def __init__(self) -> None:
        registry = treeai.Registry()
        self.built_in = [entry for known in catalog_of(registry).extensions.values() for entry in known.values()]
        registry.add_plugin(treeai.sandbox)
        super().__init__(catalog_of(registry))
        self.records: dict[str, RecordType] = {}  # by their names in the schema
        self.homes: dict[type, str] = {}  # the page on which each was first met
        self.page = ""

    def name_for(self, owner: type, name: str) -> str:
        name = super().name_for(owner, name)
        self.records[name] = record_of(owner, computed=name != record_of(owner).schema_name)
        return name

    def assets(self) -> Iterator[str]:
        self.page = "assets.md"
        yield from ("# Assets", ASSETS)
        rows = [(f"[`{kind}`](#{kind})", prose(summary(cls.__doc__).split(". ")[0])) for kind, cls in _kinds()]
        yield table(["Kind", "Is"], [(kind, text.removesuffix(".")) for kind, text in rows])
        for title, cls in [*((f"`{kind}`", cls) for kind, cls in _kinds()), ("The project file", Project)]:
            yield from self.record(2, title, record_of(cls))
        yield from ("## Games", "A scenario or the project file names one as its `game`. " + SANDBOX)
        yield from self.extensions("game")

    def nodes(self) -> Iterator[str]:
        self.page = "nodes.md"
        yield from ("# Nodes and modifiers", NODES, "## Nodes")
        yield from self.extensions("node")
        yield from ("## Modifiers", MODIFIERS_TEXT)
        yield from self.keys("Modifier", Fields(MODIFIERS.values()), 3, PLACES)

    def tasks(self) -> Iterator[str]:
        self.page = "tasks.md"
        yield from ("# Tasks", TASKS, "## Built-in tasks")
        yield from self.extensions("task", built_in=True)
        yield from ("## Sandbox tasks", SANDBOX)
        yield from self.extensions("task", built_in=False)
        yield from (
            "## Sandbox properties",
            "The sandbox's tasks read these properties of an actor.",
            _sandbox_properties(),
        )

    def sources(self) -> Iterator[str]:
        self.page = "sources.md"
        yield from ("# Sources, filters and allocators", SOURCES)
        for role, title in ROLES.items():
            yield f"## {title}"
            yield from self.extensions(role)

    def functions(self) -> Iterator[str]:
        yield from ("# Functions", FUNCTIONS, "## Built-in functions")
        yield from self.extensions("function", built_in=True)
        yield from ("## Sandbox functions", SANDBOX)
        yield from self.extensions("function", built_in=False)

    def extensions(self, role: str, built_in: bool | None = None) -> Iterator[str]:
        everything = [extension for known in self.catalog.extensions.values() for extension in known.values()]
        for extension in sorted(everything, key=lambda extension: extension.name.lower()):
            entry = entry_of(extension, self.catalog.codecs)
            if entry["role"] == role and built_in in (None, extension in self.built_in):
                yield f"### `{extension.name}`"
                if role == "function":
                    yield f"`{extension.name}{after_name(entry)}`"
                    yield from (block for block in docstring(extension.code.call.__doc__) if "```" not in block)
                    continue
                kind = f"*{after_name(entry).strip(' ()').capitalize()}.* " if role == "task" else ""
                yield kind + prose(extension.description) + _short_form(extension)
                yield from self.keys("Parameter", extension.parameters, 4)

    def record(self, level: int, title: str, record: RecordType) -> Iterator[str]:
        yield from (f"{'#' * level} {title}", prose(summary(record.cls.__doc__)))
        yield from self.keys("Key", record.fields, max(level, 3))

    def keys(self, noun: str, fields: Fields, level: int, places: dict[str, str] | None = None) -> Iterator[str]:
        """A table of keys, and then the records that they hold, unless those have been described."""
        rows, new = [], []
        for field in fields.by_key.values():
            links = []
            for name in dict.fromkeys(re.findall(r"#/definitions/(\w+)", json.dumps(field.type.schema(self)))):
                if record := self.records.get(name):
                    new += [record] * (record.cls not in self.homes)
                    home = self.homes.setdefault(record.cls, self.page)
                    links.append((_title(record).lower(), f"{home}#{anchor(_title(record))}"))
                elif (role := name.partition("_with_")[0]) in LISTS:
                    links.append((role, LISTS[role]))
            links = [(word, target.removeprefix(self.page) or "#nodes") for word, target in links]
            rows.append(self.row(field, links, (places or {}).get(field.key), noun == "Parameter"))
        yield table([noun, "Takes", "Default", "Meaning"], rows)
        if fields.one_of:
            unless = f", or else `{fields.or_else}`" if fields.or_else else ""
            yield f"It needs exactly one of {', '.join(f'`{key}`' for key in fields.one_of)}{unless}."
        for record in new:
            yield from self.record(level, _title(record), record)

    def row(self, field: Field, links: list[tuple[str, str]], place: str | None, is_parameter: bool) -> list[str]:
        entry = parameter_of(field, self.catalog.codecs)
        takes = _quoted_as_code(re.sub(rf"{_DURATIONS}| of items(?=, each)", "", entry["type"]))
        for word, target in links:
            takes, found = re.subn(rf"\b{word}\b", f"[{word}]({target})", takes, count=1)
            takes += "" if found else f" (see [{word}]({target}))"
        if not is_parameter and any(isinstance(layer, Computable) for layer in _layers(field)):
            takes += ", or `=expression`"
        only = f" Only on {_quoted_as_code(place)}." if place else ""
        return [
            f"`{field.key}`",
            takes,
            "required" if entry["required"] else _default(field, entry),
            prose(field.description) + only,
        ]


def pages() -> dict[str, list[str]]:
    writer = Writer()
    parts = (writer.assets, writer.nodes, writer.tasks, writer.sources, writer.functions)
    return {f"{part.__name__}.md": list(part()) for part in parts}


def _kinds() -> list[tuple[str, type]]:
    return sorted(KINDS.items())


def _title(record: RecordType) -> str:
    return re.sub(r"^an? ", "", record.label).capitalize()


def _short_form(extension: Extension) -> str:
    if not extension.shorthand:
        return ""
    if len(extension.parameters.by_key) == 1:
        return f" Its one parameter is written without a name: `{extension.name}: VALUE`."
    return f" Short form: `{extension.name}: {extension.shorthand.upper()}`."


def _quoted_as_code(text: str) -> str:
    return prose(re.sub(r"(?<!\w)'([^']+)'", r"`\1`", text))


def _layers(field: Field) -> Iterator[ValueType]:
    """A field's type, and those that it wraps."""
    layer = field.type
    while layer:
        yield layer
        layer = getattr(layer, "type", None)


def _default(field: Field, entry: dict) -> str:
    """The default as YAML has it. It is left out if it is empty, a whole record, or told in the description."""
    value = entry["default"]
    if value in (None, [], "") or isinstance(value, dict) or re.search("[Bb]y default|Without it", field.description):
        return ""
    for layer in _layers(field):
        if isinstance(layer, Choice):
            value = next((word for word, meant in layer.options.items() if meant == field.default), value)
    return f"`{_plain(value)}`"


def _plain(value: object) -> str:
    return value if isinstance(value, str) else re.sub(r"\.0\b", "", json.dumps(value))


def _sandbox_properties() -> str:
    defaults = {
        name: "no limit" if value == math.inf else f"`{_plain(value)}`" for name, value in _properties.DEFAULTS.items()
    }
    rows = [(f"`{name}`", defaults.get(name, ""), text) for name, text in entries(_properties.__doc__).items()]
    return table(["Property", "Default", "Meaning"], rows)
