"""Custom nodes: what a model says of them, what their uses add, and their `task` assets."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from treeai._core.diagnostics import asset_error
from treeai._language.schema.catalog import Extension
from treeai._tools.importer.elements import Element, Remark
from treeai._tools.importer.library import DIRECTIONS, XmlTree, ports_of
from treeai._tools.importer.literals import boolean_in, key_in, number_in
from treeai._tools.importer.topics import Topic
from treeai._tools.importer.yaml_text import Remarked, literal

LEAVES = ("Action", "Condition")
PARENTS = ("Control", "Decorator")
_TYPES = {
    "number": r"(long )?double|float(32|64)?",
    "integer": r"u?int(8|16|32|64)?(_t)?|size_t|((un)?signed|short|long)( (short|long|int))*|chrono::\w*seconds",
    "boolean": r"bool",
    "text": r"(__cxx11::)?(basic_)?string(_view|<char.*>)?",
}
_SOUNDS_LIKE_OUTPUT = re.compile(r"(^|_)(out|output|result)(_|$)", re.IGNORECASE)
_INFINITIES = {sign + word: float(f"{sign}inf") for sign in ("", "-") for word in ("inf", "infinity")}


def task_name(id: str) -> str:
    """Return an ID as an identifier, such as `nav_GoTo` for `nav.GoTo` or `nav::GoTo`."""
    name = re.sub("_+", "_", "".join(char if f"a{char}".isidentifier() else "_" for char in id)).strip("_")
    return id if id.isidentifier() and id[0] != "_" else name if name.isidentifier() else f"Task{name}"


@dataclass
class Port:
    """A port of a custom node. `direction` is in, out or inout, and `type` is treeai's."""

    name: str
    direction: str
    type: str = "any"
    cpp_type: str = ""
    default: str | None = None
    description: str = ""
    remarks: list[Remark] = field(default_factory=list)

    def value(self, text: str) -> Any:
        """The literal as the port's type, or None if it is not one."""
        if self.type == "boolean":
            return boolean_in(text)
        if self.type == "number":
            return _INFINITIES.get(text.strip().lower(), number_in(text))
        if self.type == "integer":
            return number if isinstance(number := number_in(text), int) else None
        return text

    def data(self) -> Remarked:
        data: dict[str, Any] = {"type": self.type if self.direction == "in" else "output"}
        has_default = self.default is not None and self.direction == "in" and key_in(self.default, self.name) is None
        data |= {"default": literal(self.value(self.default or ""))} if has_default else {"optional": True}
        says_more = self.cpp_type and (data["type"] in ("any", "output") or "chrono" in self.cpp_type)
        if description := " ".join(filter(None, (self.description, f"({self.cpp_type})" if says_more else ""))):
            data["description"] = literal(description)
        return Remarked(data, self.remarks)


@dataclass(eq=False)
class Signature:
    """A custom node. `name` is its asset's."""

    id: str
    category: str
    element: Element
    is_modelled: bool
    name: str
    ports: dict[str, Port] = field(default_factory=dict)
    description: str = ""
    remarks: list[Remark] = field(default_factory=list)
    is_instant: bool = False
    is_used: bool = False
    is_from_code: bool = False  # whether it was read from the py_trees behaviour that the project registers
    is_for_tree: bool = False  # whether it is the body of a placeholder tree

    def learn(self, element: Element, values: Mapping[str, str]) -> None:
        """Widen the signature so that it accepts one use of the node."""
        if bool(element.children) != (self.category in PARENTS):
            self._change_category(element)
        self.is_used = True
        for name, text in values.items():
            port = self.ports.get(name) or self._infer(name, text, element)
            if key_in(text, name) is not None or not text.strip():
                continue
            if port.direction == "in" and port.value(text) is None:
                message = f"the model says that '{name}' of {self.id} is {port.cpp_type}, but here it is '{text}'"
                port.type = "number" if port.type == "integer" and number_in(text) is not None else "any"
                takes = "any number" if port.type == "number" else "any value, and literals are text"
                port.remarks.append(element.warning(Topic.GUESSES, f"{message}. It now takes {takes}"))

    def _change_category(self, element: Element) -> None:
        has = "has children" if element.children else "has no children"
        if self.is_used or not self.is_modelled:
            raise asset_error(f"'{self.id}' {has} here, but it is used as {_a(self.category)}", element.at)
        self.category = "Control" if element.children else "Action"
        self.is_instant = False
        self.remarks.append(
            element.warning(Topic.GUESSES, f"{self.id} {has} here, so it is {_a(self.category)}, despite its model")
        )

    def _infer(self, name: str, text: str, element: Element) -> Port:
        is_key = key_in(text, name) is not None
        port = self.ports[name] = Port(name, "out" if is_key and _SOUNDS_LIKE_OUTPUT.search(name) else "in")
        said = [f"the model of {self.id} has no port '{name}', so it is added"] * self.is_modelled
        if port.direction == "out":
            said.append(f"'{name}' of {self.id} is taken for an output, by its name")
        elif is_key:
            said.append(f"'{name}' of {self.id} is taken for an input. If the node writes it, make it an 'output'")
        if said:
            port.remarks.append(element.warning(Topic.GUESSES, ": ".join(said)))
        return port

    def parameter(self, port: str) -> str:
        return "children_" if port == "children" else port

    def data(self) -> dict[str, Any]:
        data = {
            "task": self.name,
            "description": literal(self.description),
            "instant": self.is_instant,
            "control": self.category in PARENTS,
            "parameters": {self.parameter(name): port.data() for name, port in self.ports.items()},
        }
        return {key: value for key, value in data.items() if value}


class Signatures:
    """The custom nodes of an import. `registered` has the tasks of the project that they go into."""

    def __init__(
        self, models: Iterable[Element], standard: Container[str], registered: Mapping[str, Extension]
    ) -> None:
        self.registered = registered
        self.by_id: dict[str, Signature] = {}
        self.remarks: list[Remark] = []
        self.overridden: set[str] = set()  # the standard IDs that a model claims for a custom node
        for model in models:
            if model.tag not in (*LEAVES, *PARENTS):
                self.remarks.append(model.warning(Topic.UNUSED, f"<{model.tag}> is no kind of node, and is left out"))
            elif model.needs("ID") not in standard:
                self._add_model(model)
            elif _is_own_try_catch(model):
                self.overridden.add(model.needs("ID"))
                self._add_model(model)

    def _add_model(self, model: Element) -> None:
        id = model.needs("ID")
        signature = self.by_id.setdefault(id, Signature(id, model.tag, model, True, id))
        ports = {port.name: port for port in map(_read_port, ports_of(model))}
        if signature.element is model:
            signature.is_instant = model.tag == "Condition"
            others = [part for child in model.children if child.tag not in DIRECTIONS for part in child.walk()]
            signature.description = _one_line(
                " ".join([model.text, *(e.text for e in others if e.tag == "description")])
            )
            signature.remarks += [*model.remarks, *(_shown(e) for e in others if e.tag != "description")]
        elif model.tag != signature.category or _shapes(ports) != _shapes(signature.ports):
            message = f"{id} has another model at line {signature.element.at.line} of {signature.element.at.file}"
            signature.remarks.append(model.warning(Topic.GUESSES, f"{message}, which holds where they differ"))
        signature.ports |= {name: port for name, port in ports.items() if name not in signature.ports}

    def of(self, id: str, element: Element) -> Signature:
        """The node's signature, which is inferred if no model has it."""
        if id not in self.by_id:
            is_explicit = element.tag in (*LEAVES, *PARENTS)
            category = element.tag if is_explicit else "Control" if element.children else "Action"
            self.by_id[id] = signature = Signature(id, category, element, False, id, is_instant=category == "Condition")
            what = {"Action": "a long task", "Condition": "an instant task"}.get(category, "a control node")
            message = f"no model has {id}, so it is inferred from its uses: {what}, whose literal values stay text"
            signature.remarks.append(element.warning(Topic.GUESSES, message))
        return self.by_id[id]

    def placeholder(self, id: str, element: Element, is_instant: bool) -> Signature:
        """Return the signature of the task that replaces a standard node which cannot be converted."""
        if id not in self.by_id:
            category = "Control" if element.children else "Action"
            description = f"BehaviorTree.CPP's {id}, where it could not be converted."
            self.by_id[id] = Signature(id, category, element, False, id, {}, description, is_instant=is_instant)
        return self.by_id[id]

    def for_missing_tree(self, tree: XmlTree) -> Signature:
        """Return the signature of the task that is all of a placeholder tree."""
        id = f"<SubTree> {tree.id}"  # a custom node may have the tree's ID
        if id not in self.by_id:
            ports = {name: Port(name, direction) for name, direction in tree.missing_ports.items()}
            description = f"The tree '{tree.id}', which was not imported."
            name = task_name(tree.id)
            signature = Signature(name, "Action", tree.element, False, name, ports, description)
            self.by_id[id] = replace(signature, is_used=True, is_for_tree=True)
        return self.by_id[id]


def _is_own_try_catch(model: Element) -> bool:
    """Whether a model is of a project's own TryCatch: it lacks the port that the standard one has."""
    return model.needs("ID") == "TryCatch" and all(port.needs("name") != "catch_on_halt" for port in ports_of(model))


def _read_port(element: Element) -> Port:
    name = element.needs("name")
    cpp_type = element.attributes.get("type", "").strip()
    type = next((ours for ours, theirs in _TYPES.items() if re.fullmatch(theirs, cpp_type.replace("std::", ""))), "any")
    description = _one_line(element.text or element.attributes.get("description", ""))
    port = Port(name, DIRECTIONS[element.tag], type, cpp_type, None, description, [*element.remarks])
    default = element.attributes.get("default")
    if default == '""':
        default = ""
    elif default and len(default) > 1 and default[0] == default[-1] == '"':
        port.remarks.append(
            element.warning(Topic.GUESSES, f"the quotes of the default {default} are taken for C++'s, and removed")
        )
        default = default[1:-1]
    if not default:
        port.default = default if type == "text" else None
    elif key_in(default, name) is None and (port.direction == "out" or port.value(default) is None):
        wanted = "a key" if port.direction == "out" else f"a literal {cpp_type}"
        port.remarks.append(
            element.warning(Topic.VALUES, f"the default of '{name}' is left out: {default} is not {wanted}")
        )
    else:
        port.default = default
    return port


def _shapes(ports: Mapping[str, Port]) -> dict[str, Any]:
    return {name: (port.direction, port.type, port.default) for name, port in ports.items()}


def _shown(element: Element) -> str:
    return " ".join([element.tag, *(f'{k}="{v}"' for k, v in element.attributes.items()), element.text]).strip()


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _a(category: str) -> str:
    return "a node with children" if category in PARENTS else "a leaf"
