"""The blackboard keys of one tree."""

from __future__ import annotations

import math
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any

from treeai._language.expressions.scope import RESERVED
from treeai._tools.importer.elements import Element, Remark
from treeai._tools.importer.key_analysis import KeyAnalysis, Origin, Slot, identifier, numbered
from treeai._tools.importer.library import XmlTree
from treeai._tools.importer.literals import boolean_in, exact_number, is_inexact, number_in, starts_with_number
from treeai._tools.importer.topics import Topic
from treeai._tools.importer.yaml_text import Quoted, Remarked, literal

_NAME = re.compile(r"[^\W\d]\w*")
_CALL = re.compile(r"\w\(")


class KeyName(str):
    """A key's name in the YAML, as opposed to text that is spelled the same."""


@dataclass
class Key:
    """A key of one tree. `key` is its name in the XML, and None for one that the importer adds."""

    key: str | None
    name: str
    first: Element
    default: Any = None
    is_read: bool = False
    is_written: bool = False
    remarks: list[Remark] = field(default_factory=list)


class TreeKeys:
    """The keys that one tree declares. What their uses show is passed on to the analysis."""

    def __init__(self, tree: XmlTree, analysis: KeyAnalysis) -> None:
        self.tree = tree
        self.analysis = analysis
        self.own: dict[str, Key] = {}
        self.shared: dict[str, Key] = {}
        self.globals = analysis.globals.setdefault(tree, set())
        self._known_globals = frozenset(() if tree.is_called else self.globals)
        self._taken = set(analysis.names.values())
        self.has_input_advice = False

    def slot(self, key: str) -> Slot:
        """Identify the key among those of all the trees."""
        is_global = key.startswith("@") or key in self._known_globals
        return (None, key.removeprefix("@")) if is_global else (self.tree, key)

    def name_of(self, key: str) -> KeyName:
        tree, bare = self.slot(key)
        name = self.analysis.names.setdefault(bare, identifier(bare))
        return KeyName(name if tree else f"shared.{name}")

    def use(self, key: str, element: Element, reads: bool = False, writes: bool = False) -> str:
        (tree, bare) = self.slot(key)
        name = self.name_of(key)
        own_name = name.removeprefix("shared.")
        entry = (self.own if tree else self.shared).setdefault(own_name, Key(bare, own_name, element))
        entry.is_read |= reads
        entry.is_written |= writes
        self.analysis.flows.add_node((tree, bare))
        if writes:
            self.gets(key, "written")
        if tree is None:
            self.globals.add(bare)
        return name

    def add(self, stem: str, element: Element, purpose: str, default: Any = None, lasts: bool = False) -> str:
        """Add a key that the XML lacks. One that `lasts` keeps its value from one entry of its tree to the next."""
        name = numbered(identifier(re.sub(r"\W+", "_", stem)), lambda n: n not in self._taken and n not in self.own)
        self.own[name] = Key(None, name, element, default, lasts, lasts, [purpose])
        return KeyName(name)

    def is_a(self, key: str, type: str) -> None:
        self.analysis.evidence.add((self.slot(key), type))

    def is_like(self, key: str, other: str) -> None:
        self.analysis.alike.union(self.slot(key), self.slot(other))

    def types_of(self, key: str) -> set[str]:
        return self.analysis.types.get(self.analysis.alike[self.slot(key)], set())

    def gets(self, key: str, origin: Origin) -> None:
        self.analysis.flows.add_edge(origin, self.slot(key))

    def gets_value_of(self, key: str, other: str) -> None:
        self.analysis.flows.add_edge(self.slot(other), self.slot(key))

    def may_be(self, key: str, origin: Origin) -> bool:
        return self.slot(key) in self.analysis.reached[origin]

    def may_hold(self, key: str, text: str) -> None:
        self.analysis.literals.add((self.slot(key), text))

    def texts_of(self, key: str) -> set[str]:
        return self.analysis.texts.get(self.analysis.alike[self.slot(key)], set())

    def is_text_operand(self, key: str) -> None:
        self.analysis.text_operands.add(self.slot(key))

    def value_for(self, key: str, text: str) -> Any:
        """Convert a key's literal. BehaviorTree.CPP converts its text at each use, so the uses decide its type."""
        self.gets(key, "literal")
        self.may_hold(key, text)
        if is_inexact(text):
            self.gets(key, "inexact")
        value = next((value for value in (number_in(text), boolean_in(text)) if value is not None), None)
        if value is None:
            self.is_a(key, "text")
        return value if value is not None and "number" in self.types_of(key) else text

    def port_value(self, key: str, text: str) -> Any:
        """Convert the literal that one of this tree's ports is given."""
        number = exact_number(text)
        if number is None or not math.isfinite(number) or not self.tree.document.version.has_numeric_literals:
            return self.value_for(key, text)
        self.gets(key, "number")
        if number % 1:
            self.gets(key, "inexact")
        # BehaviorTree.CPP turns a number back into text where a script needs text, and expressions do not.
        is_text = self.analysis.alike[self.slot(key)] in self.analysis.text_operands
        return text if is_text and "number" not in self.types_of(key) else number

    def literal(self, value: Any, types: Container[str] = ()) -> Any:
        """Write a value so that nothing in this tree takes it for a key, an expression or one of its key's `types`."""
        if not isinstance(value, str) or literal(value) != value:
            return literal(value)
        bare = value.strip("${}")
        names = self.analysis.declared.get(self.tree, set()) | RESERVED
        is_path = bare.replace(".", "_").isidentifier() and bare.partition(".")[0] in names
        if is_path or ("number" in types and (starts_with_number(value) or value.lower() in ("no", "off", "false"))):
            return f"={value!r}"
        return Quoted(value) if _CALL.search(value) or names.intersection(_NAME.findall(value)) else value

    def set_default(self, key: str, text: str) -> bool:
        """Give a key its port's default, and return whether the tree has that key."""
        entry = (self.own if self.slot(key)[0] else self.shared).get(self.name_of(key).removeprefix("shared."))
        if entry:
            entry.default = self.literal(self.port_value(key, text), self.types_of(key))
        return entry is not None

    def keep_only(self, names: Container[str]) -> None:
        self.own = {name: entry for name, entry in self.own.items() if name in names}
        self.shared = {name: entry for name, entry in self.shared.items() if f"shared.{name}" in names}

    def close(self) -> None:
        """Record what the whole tree shows about its keys, and warn of those that differ."""
        self.analysis.declared[self.tree] = set(self.own)
        for key in () if self.tree.is_called else self.globals:
            self.is_like(key, f"@{key}")
            self.gets_value_of(key, f"@{key}")
            self.gets_value_of(f"@{key}", key)
        for prefix, entries in (("", self.own), ("@", self.shared)):
            for entry in entries.values():
                entry.remarks += [entry.first.warning(*difference) for difference in self._differences(entry, prefix)]

    def _differences(self, entry: Key, prefix: str) -> Iterator[tuple[Topic, str]]:
        if entry.key is None:
            return
        key = prefix + entry.key
        if entry.name != entry.key:
            yield Topic.NAMES, f"'{entry.key}' cannot name a key here, so it became '{entry.name}'"
        if prefix:
            plain = "" if self.tree.is_called else f", and so does '{entry.key}' in this top tree"
            yield (
                Topic.VALUES,
                f"'{key}' becomes shared.{entry.name}{plain}. Every actor in a world sees the same value",
            )
        elif entry.is_read and not entry.is_written and entry.default is None and not self.tree.is_called:
            message = f"nothing here is known to set '{key}', so it is null"
            yield Topic.UNSET, f"{message}. If it is an input or enum, give it a value"
        if len(self.types_of(key)) > 1:
            message = f"'{key}' is used as text and as a number"
            yield Topic.VALUES, f"{message}. Unlike scripts, expressions do not convert them"

    def data(self) -> dict[str, Any]:
        sections = {"blackboard": self.own, "shared": self.shared}
        return {
            section: {name: Remarked(entry.default, entry.remarks) for name, entry in entries.items()}
            for section, entries in sections.items()
            if entries
        }
