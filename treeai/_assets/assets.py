"""A set of checked assets."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from treeai._assets.declared_tasks import DeclaredTask
from treeai._assets.registry import Registry
from treeai._assets.renames import Renames, followed, history_in
from treeai._assets.scenarios.scenario import Scenario
from treeai._assets.systems import SYSTEMS
from treeai._behavior.nodes.reading import BehaviorTree
from treeai._core.diagnostics import Diagnostic, Ignore, normal, unknown
from treeai._language.schema.references import Asset, AssetTable
from treeai._language.yaml.files import named_files, real
from treeai._language.yaml.items import Item
from treeai._systems.states.definitions import StateTree

# In reading order: trees need the declared tasks, and scenarios the trees and units.
_OF_SYSTEMS: list[Any] = [cls for system in SYSTEMS for cls in system.asset_kinds]
CLASSES = (DeclaredTask, *_OF_SYSTEMS, BehaviorTree, StateTree, Scenario, Renames)
KINDS: dict[str, Any] = {cls.kind: cls for cls in CLASSES}

# A kind that is also a key of another kind. In a document that has both, it is that key.
KEYS_OF_OTHERS = {"senses": "unit"}


def kinds_among(keys: Collection[Any]) -> list[str]:
    """Those of a document's keys that give it a kind. A valid document has one."""
    return [key for key in keys if key in KINDS and KEYS_OF_OTHERS.get(key, "") not in filter(None, keys)]


@dataclass(frozen=True)
class Sources:
    """The inputs of a load, which a reload reads again.

    Attributes:
        paths: Files and folders, on the disk or not, whose assets share one set of names.
        local: A file apart from those. Its own assets come first for it, and are hidden from the others.
        policy: The capacity policy of worlds that name none.
        game: The game of scenarios that name none.
        edit: May change the parsed documents before they are read.
        texts: The names and texts of more files, which are in memory.
        folder: That of the project file that names them.
        records: Where the record of these files' renames is kept, outside `paths`. It is read once it exists.
        policies: The policies of the projects that `paths` are only a part of. The first that is loaded is the default.
    """

    paths: tuple[Traversable, ...]
    registry: Registry
    local: Path | None = None
    policy: Item | None = None
    edit: Callable[[list[Item]], None] | None = None
    game: Item | None = None
    texts: tuple[tuple[str, str], ...] = ()
    folder: Path | None = None
    records: tuple[Path, ...] = ()
    policies: tuple[str, ...] = ()

    @property
    def disk_paths(self) -> list[Path]:
        return [path for path in self.paths if isinstance(path, Path)]

    def files(self) -> list[Path]:
        """The files that are on the disk."""
        return [file for _, file in self.resources() if isinstance(file, Path)]

    def resources(self) -> list[tuple[str, Traversable]]:
        """All the files, in reading order, each after the name that diagnostics give it."""
        places = (*self.paths, *filter(Path.is_file, self.records), *filter(None, [self.local]))
        found = [named for place in places for named in named_files(place)]
        unique = {real(file) if isinstance(file, Path) else id(file): (name, file) for name, file in reversed(found)}
        return list(reversed(unique.values()))


@dataclass(frozen=True, eq=False)
class Library(AssetTable):
    """A table of assets that knows where they came from. Loading `sources` again gives them as they are now."""

    sources: Sources
    ignored: frozenset[Ignore]

    @cached_property
    def stored(self) -> dict[Asset, Any]:
        """What saves have worked out about each asset, so that the next need not."""
        return {}

    def find(self, family: str, name: str) -> Any:
        """The asset that has a name, or else had it: a value in a running world or in a save may hold an old one."""
        key = (family, normal(name))
        if key not in self.by_name:
            key = followed((key,), history_in(self.by_name.values()))[0]
        return self.by_name.get(key) or super().find(family, name)


class Assets:
    """Assets are the checked trees, plans and scenarios that `load` returns. They never change, so worlds share them.

    Attributes:
        warnings: What looked wrong, but did not stop the load.
    """

    def __init__(self, library: Library, warnings: tuple[Diagnostic, ...]) -> None:
        self.warnings = warnings
        self._library = library

    def names(self, kind: str) -> list[str]:
        """List the names of the assets of one kind, such as "behavior_tree" or "scenario"."""
        if kind not in KINDS:
            raise ValueError(unknown("kind of asset", kind, KINDS))
        return [asset.name for asset in self._library.by_name.values() if asset.kind == kind]

    def __repr__(self) -> str:
        return f"<Assets: {len(self._library.by_name)}>"


def library_of(assets: Assets) -> Library:
    """The definitions behind a game's handle on its assets, for worlds and tools."""
    return assets._library
