"""Names for the new assets, and for their files, that clash with nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import partial

from treeai._assets.registry import Registry, catalog_of
from treeai._behavior.nodes.reading import MODIFIERS
from treeai._language.yaml import parser
from treeai._tools.importer.destination import Destination
from treeai._tools.importer.key_analysis import numbered
from treeai._tools.importer.library import XmlTree
from treeai._tools.importer.signatures import Signature, task_name
from treeai._tools.importer.topics import Topic
from treeai._tools.importer.yaml_text import document

_SANDBOX = "treeai.sandbox"
_NO_FILE_NAME = re.compile(r"treeai|con|prn|aux|nul|(com|lpt)\d|", re.IGNORECASE)  # Windows keeps most of these


def _usable(id: str) -> str:
    return re.sub(r"^[=\\]+", "_", "".join(char if char.isprintable() else "_" for char in id))


class Naming:
    """Names the trees and tasks. `files` has the file of each that the project does not have already."""

    def __init__(self, destination: Destination) -> None:
        self._destination = destination
        self.files: dict[XmlTree | Signature, str] = {}
        self._taken: set[str] = set()  # file names, which may ignore case

    def _file(self, asset: XmlTree | Signature, name: str) -> str:
        """Return the file that an asset would be written to under that name."""

        def is_free(stem: str) -> bool:
            file = f"{stem}.yaml"
            return file.casefold() not in self._taken and self._destination.may_replace(file, asset.element.at)

        stem = re.sub(r"[^\w-]+", "_", name).encode()[:100].decode(errors="ignore")
        stem += "_" * bool(_NO_FILE_NAME.fullmatch(stem))
        return numbered(stem if isinstance(asset, XmlTree) else f"tasks/{stem}", is_free) + ".yaml"

    def _place(self, asset: XmlTree | Signature) -> None:
        self.files[asset] = self._file(asset, asset.name)
        self._taken.add(self.files[asset].casefold())

    def _is_elsewhere(self, asset: XmlTree | Signature, name: str) -> bool:
        """Whether the project has that name in another file than the one that the asset would be written to."""
        found = self._destination.assets.get(("tree" if isinstance(asset, XmlTree) else "task", name))
        return found is not None and found[0] != (self._destination.folder / self._file(asset, name)).resolve()

    def _rename(self, asset: XmlTree | Signature, stem: str, is_free: Callable[[str], bool], why: str) -> None:
        asset.name = numbered(stem, is_free)
        asset.remarks.append(asset.element.warning(Topic.NAMES, f"'{asset.id}' became '{asset.name}', because {why}"))

    def name_trees(self, trees: list[XmlTree]) -> None:
        ids = {tree.id for tree in trees}
        names = set[str]()

        def is_free(tree: XmlTree, name: str) -> bool:
            return name not in ids and name not in names and not self._is_elsewhere(tree, name)

        for tree in trees:
            if tree.id in names or self._is_elsewhere(tree, tree.id):
                stem = _usable(f"{tree.document.path.stem}_{tree.id}")
                self._rename(tree, stem, partial(is_free, tree), "another tree has that name")
            elif _usable(tree.id) != tree.id:
                self._rename(tree, _usable(tree.id), partial(is_free, tree), "it cannot name an asset")
            names.add(tree.name)
            self._place(tree)

    def name_tasks(self, signatures: Iterable[Signature]) -> None:
        signatures = list(signatures)
        registered = catalog_of(self._destination.registry).extensions["node"]
        sandbox = _sandbox_tasks()
        names = {signature.id for signature in signatures}
        ours = {*MODIFIERS, "children", *catalog_of(Registry()).extensions["node"], *(sandbox & registered.keys())}

        def is_free(signature: Signature, name: str) -> bool:
            return name not in names and name not in registered and self._can_declare(signature, name)

        kept: set[str] = set()  # a placeholder's task may share its ID with a custom node, and is named last
        for signature in sorted(signatures, key=lambda signature: signature.is_for_tree):
            id = signature.id
            plain = task_name(id)
            stem = f"Imported{plain[:1].upper()}{plain[1:]}"
            if plain != id and plain not in ours:
                self._rename(signature, plain, partial(is_free, signature), "it cannot name a task")
            elif id in kept:
                self._rename(signature, stem, partial(is_free, signature), "a custom node has that name")
            elif plain in ours:
                self._rename(signature, stem, partial(is_free, signature), "treeai has another meaning for that name")
            elif not self._can_declare(signature, id):
                why = "the project declares it differently. Trees that are imported together share their tasks"
                self._rename(signature, stem, partial(is_free, signature), why)
            elif (id in registered or id in sandbox) and not signature.is_from_code:
                whose = "a plugin of this project" if id in registered else f"{_SANDBOX}, where it is loaded,"
                signature.remarks.append(
                    signature.element.warning(Topic.GUESSES, f"{whose} has a task {id}, which takes its place")
                )
            names.add(signature.name)
            kept.add(signature.name)
            if not self._is_declared(signature, signature.name):
                self._place(signature)

    def _can_declare(self, signature: Signature, name: str) -> bool:
        """Whether a task can have the name. Another declaration is replaced only in place, and if no tree needs it."""
        is_taken = self._is_elsewhere(signature, name) or self._destination.is_needed(name, self.files.values())
        return ("task", name) not in self._destination.assets or not is_taken or self._is_declared(signature, name)

    def _is_declared(self, signature: Signature, name: str) -> bool:
        if (found := self._destination.assets.get(("task", name))) is None:
            return False
        text = document({**signature.data(), "task": name}, ())
        return [found[1]] == [parsed.inline() for parsed in parser.parse(text, "").documents]


def _sandbox_tasks() -> set[str]:
    registry = Registry()
    built_in = set(catalog_of(registry).extensions["node"])
    registry.add_plugin(_SANDBOX)
    return catalog_of(registry).extensions["node"].keys() - built_in
