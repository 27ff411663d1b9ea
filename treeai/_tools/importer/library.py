"""The trees and node models in some XML files and in those that they include."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import networkx

from treeai._core.diagnostics import MOST_NODES, asset_error, closest, listed
from treeai._language.yaml.files import shown
from treeai._tools.importer import version3
from treeai._tools.importer.dialects import Dialect, dialect_of, is_import, respell
from treeai._tools.importer.elements import Element, Remark, read_xml
from treeai._tools.importer.literals import key_in
from treeai._tools.importer.topics import Topic
from treeai._tools.importer.versions import LATEST, Version

SUBTREES = ("SubTree", "SubTreePlus")
DIRECTIONS = {"input_port": "in", "output_port": "out", "inout_port": "inout", "bidirectional_port": "inout"}
_LONGEST_CHAIN = 100
_ROOT_ATTRIBUTES = ("BTCPP_format", "main_tree_to_execute", "project_name")


@dataclass(eq=False)
class Document:
    """One XML file. `subtree_models` has its models of trees, by ID."""

    path: Path
    version: Version
    is_py_trees: bool = False
    subtree_models: dict[str, Element] = field(default_factory=dict)
    trees: dict[str, XmlTree] = field(default_factory=dict)
    includes: list[Document] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)


@dataclass(eq=False)
class XmlTree:
    """A <BehaviorTree>, or the placeholder for one that is called and not defined. `name` is its asset's."""

    id: str
    element: Element
    document: Document
    name: str
    remarks: list[Remark]
    is_called: bool = False
    is_missing: bool = False
    missing_ports: dict[str, str] = field(default_factory=dict)  # a placeholder's, with their directions


class Library:
    """The XML files of an import. `trees` has each tree after those it calls, and `callees` each <SubTree>'s tree."""

    def __init__(self, paths: Sequence[Path], version: Version | None, dialect: Dialect | None = None) -> None:
        self._version = version
        self.missing: dict[str, XmlTree] = {}
        self.documents: dict[Path, Document] = {}
        self.models: list[Element] = []
        self.callees: dict[Element, XmlTree] = {}
        roots = {path: read_xml(path) for path in paths}
        dialects = {path: dialect or ("btcpp" if version else dialect_of(root)) for path, root in roots.items()}
        # A file that could be either's is taken to be like those that come with it.
        usual = next((one for one in ("py_trees", "btcpp") if one in dialects.values()), None)
        for path, root in roots.items():
            self._read(path, (), dialects[path] or usual, root)
        self.as_written = [tree for document in self.documents.values() for tree in document.trees.values()]
        if not self.as_written and not self.models and not any(d.subtree_models for d in self.documents.values()):
            raise asset_error("there is no <BehaviorTree> and no <TreeNodesModel> to import", self._top.at)
        subtree_ids = {tree.id for tree in self.as_written} - {model.attributes.get("ID") for model in self.models}
        for tree in self.as_written:
            if tree.document.version.major == 3:
                version3.upgrade(tree.element, subtree_ids - {tree.id})
        self.trees = self._callees_first()

    def defaults(self, tree: XmlTree) -> dict[str, str]:
        """Return the defaults of a tree's ports. Version 3 does not read them."""
        if tree.document.is_py_trees:
            return {name: text for name, text in tree.element.attributes.items() if name not in ("ID", "name")}
        ports = self._modelled_ports(tree) if tree.document.version.major > 3 else {}
        return {name: text for name, port in ports.items() if (text := port.attributes.get("default"))}

    def _modelled_ports(self, tree: XmlTree) -> dict[str, Element]:
        """Return the ports in a tree's model. Prefer its own file, and skip files with another tree of that ID."""
        others = [document for document in self.documents.values() if tree.id not in document.trees]
        models = (document.subtree_models.get(tree.id) for document in (tree.document, *reversed(others)))
        model = next(filter(None, models), None)
        return {port.needs("name"): port for port in ports_of(model)} if model else {}

    def _read(self, path: Path, chain: tuple[Path, ...], dialect: str | None, root: Element | None = None) -> Document:
        if path.is_file() and path.resolve() in self.documents:
            return self.documents[path.resolve()]
        self._top = root = root or read_xml(path)
        is_py_trees = dialect == "py_trees"
        version = LATEST if is_py_trees else _version_of(root, self._version, could_be_either=dialect is None)
        document = self.documents[path.resolve()] = Document(path, version, is_py_trees, remarks=root.remarks)
        for element in root.children:
            if element.tag == "BehaviorTree":
                _add_tree(document, element)
                continue
            document.remarks += element.remarks
            if is_py_trees and is_import(element):
                self._import(document, element, (*chain, path))
            elif element.tag == "TreeNodesModel":
                self.models += [model for model in element.children if model.tag not in SUBTREES]
                document.subtree_models |= {m.needs("ID"): m for m in element.children if m.tag in SUBTREES}
            elif element.tag == "include":
                self._include(document, element, (*chain, path))
            else:
                document.remarks.append(
                    element.warning(Topic.UNUSED, f"<{element.tag}> means nothing here, and is left out")
                )
        main = root.attributes.get("main_tree_to_execute")
        if main in document.trees and len(document.trees) > 1:
            document.trees[main].remarks.append("This is its file's main tree.")
        return document

    def _include(self, document: Document, element: Element, chain: tuple[Path, ...]) -> None:
        given = element.needs("path")
        package = element.attributes.get("ros_pkg")
        path = document.path.parent / given.replace("\\", "/")
        if package and not Path(given).is_absolute():
            message = f"the ROS package '{package}' is not searched. Give its '{given}' on the command line"
            document.remarks.append(element.warning(Topic.PLACEHOLDERS, message))
            return
        if not path.is_file():
            raise asset_error(f"cannot include '{given}': there is no file {shown(path)}", element.at)
        resolved = [link.resolve() for link in chain]
        if path.resolve() in resolved:
            cycle = " -> ".join(map(shown, (*chain[resolved.index(path.resolve()) :], path)))
            raise asset_error(f"these includes form a cycle: {cycle}", element.at)
        self._follow(document, element, path, chain)

    def _import(self, document: Document, element: Element, chain: tuple[Path, ...]) -> None:
        """py_trees' files may import each other, and a program may give its parser more folders to search."""
        given = element.attributes.get("src") or element.attributes.get("file") or element.needs("src")
        if (path := document.path.parent / given).is_file():
            self._follow(document, element, path, chain)
        else:
            message = f"there is no file {shown(path)}. If '{given}' is in a search path, give it on the command line"
            document.remarks.append(element.warning(Topic.PLACEHOLDERS, message))

    def _follow(self, document: Document, element: Element, path: Path, chain: tuple[Path, ...]) -> None:
        if len(chain) >= _LONGEST_CHAIN:
            raise asset_error(f"includes are nested too deeply: the limit is {_LONGEST_CHAIN}", element.at)
        document.includes.append(self._read(path, chain, "py_trees" if document.is_py_trees else "btcpp"))

    def _callees_first(self) -> list[XmlTree]:
        graph: networkx.DiGraph[Any] = networkx.DiGraph()
        graph.add_nodes_from(self.as_written)
        for tree in self.as_written:
            for call in (element for element in tree.element.walk() if element.tag in SUBTREES):
                callee = self.callees[call] = self._find(call, tree.document) or self._placeholder(call, tree.document)
                callee.is_called = True
                graph.add_edge(tree, callee, at=call.at)
        if not networkx.is_directed_acyclic_graph(graph):
            cycle = networkx.find_cycle(graph)
            names = " -> ".join(tree.id for tree in (cycle[0][0], *(edge[1] for edge in cycle)))
            raise asset_error(f"these subtrees form a cycle: {names}", graph.edges[cycle[-1][:2]]["at"])
        sizes: dict[XmlTree | None, int] = {None: 1}
        for tree in (trees := list(networkx.topological_sort(graph))[::-1]):
            sizes[tree] = sum(sizes[self.callees.get(element)] for element in tree.element.walk())
            if sizes[tree] > MOST_NODES:
                message = f"with its subtrees, '{tree.id}' is too large: the limit is {MOST_NODES:,} nodes"
                raise asset_error(message, tree.element.at)
        return trees

    def _find(self, call: Element, document: Document) -> XmlTree | None:
        """Find a call's tree: in its own file, then in those that it includes or that include it, then in any."""
        id = call.needs("ID")
        everything = list(self.documents.values())
        if id in document.trees:
            return document.trees[id]
        around = [other for top in everything if document in (reached := _reached(top)) for other in reached]
        for documents in (_reached(document), dict.fromkeys(around), everything):
            found = [other.trees[id] for other in documents if id in other.trees]
            if len(found) == 1:
                return found[0]
            if found:
                places = listed((str(tree.element.at) for tree in found), "and")
                raise asset_error(f"the tree '{id}' is ambiguous: there are {places}", call.at)
        return None

    def _placeholder(self, call: Element, document: Document) -> XmlTree:
        """Return the placeholder for a call's tree, which has a port for each that its model or any call has."""
        id = call.needs("ID")
        if id not in self.missing:
            guess = closest(id, [tree.id for tree in self.as_written])
            advice = f"Did you mean '{guess}'?" if guess else "Give or include its file too"
            warning = call.warning(Topic.PLACEHOLDERS, f"no file defines '{id}', so it is a placeholder. {advice}")
            self.missing[id] = XmlTree(
                id, Element("BehaviorTree", {}, call.at), document, id, [warning], is_missing=True
            )
        tree = self.missing[id]
        modelled = self._modelled_ports(tree)
        for name, text in (self.defaults(tree) | call.attributes).items():
            if name in ("ID", "name") or name.startswith("_"):
                continue
            if name in modelled and modelled[name].tag == "input_port":
                tree.missing_ports[name] = "in"
            elif key_in(text, name) is None:
                tree.missing_ports.setdefault(name, "in")
            else:
                tree.missing_ports[name] = DIRECTIONS[modelled[name].tag] if name in modelled else "inout"
        return tree


def ports_of(model: Element) -> list[Element]:
    return [child for child in model.children if child.tag in DIRECTIONS]


def _reached(document: Document) -> list[Document]:
    found = [document]
    for member in found:
        found += [included for included in dict.fromkeys(member.includes) if included not in found]
    return found


def _version_of(root: Element, asked: Version | None, could_be_either: bool) -> Version:
    """Check a file's top element, and choose the version to read it as. A stated format 4 overrides `asked`."""
    if root.tag != "root":
        raise asset_error(f"this is not BehaviorTree.CPP's XML: it starts with <{root.tag}>, not <root>", root.at)
    root.remarks += [f'{k}="{v}"' for k, v in root.attributes.items() if k not in _ROOT_ATTRIBUTES]
    version = asked or LATEST
    stated = root.attributes.get("BTCPP_format")
    if stated is None:
        if asked is None and any(element.tag == "BehaviorTree" for element in root.children):
            message = "there is no BTCPP_format, so this is read as version 4. If it is of version 3, pass --btcpp 3"
            other = ". If it is py_trees' XML, pass --from py_trees" * could_be_either
            root.warn(Topic.VERSION, f"{message}: subtrees, Parallel and some other nodes differ{other}")
        return version
    major = stated.strip().partition(".")[0]
    if major == str(version.major):
        return version
    if major == "4":
        return LATEST
    raise asset_error(
        f"this file's BTCPP_format is '{stated}', and only 4 can be imported, or 3 with --btcpp 3", root.at
    )


def _add_tree(document: Document, element: Element) -> None:
    id = element.attributes.get("ID", "").strip()
    remarks = list[Remark](element.remarks)
    if not id:
        id = document.path.stem
        remarks.append(element.warning(Topic.NAMES, f"this tree has no ID, so it is named after its file: '{id}'"))
    if id in document.trees:
        raise asset_error(f"duplicate tree '{id}': there is also one at {document.trees[id].element.at}", element.at)
    if len(element.children) != 1:
        raise asset_error(f"a <BehaviorTree> has one top node, but '{id}' has {len(element.children)}", element.at)
    if document.is_py_trees:
        respell(element)
    else:
        remarks += [f'{k}="{v}"' for k, v in element.attributes.items() if k not in ("ID", "_description") and v]
    document.trees[id] = XmlTree(id, element, document, id, remarks)
