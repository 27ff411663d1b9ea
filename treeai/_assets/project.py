"""Projects: `treeai.yaml`, with its folders and its plugins."""

from __future__ import annotations

import importlib
import re
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from importlib.machinery import PathFinder
from importlib.resources.abc import Traversable
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from treeai._assets.assets import Assets, Sources
from treeai._assets.loading.loader import load_for_game
from treeai._assets.registry import Registry
from treeai._assets.renames import RECORD_FILE
from treeai._assets.scenarios.scenario import GAME
from treeai._core.diagnostics import AssetError, Diagnostic, Location, asset_error, describe
from treeai._core.runtime import logger
from treeai._language.expressions.scope import Scope
from treeai._language.schema.catalog import Catalog
from treeai._language.schema.fields import Checked
from treeai._language.schema.hints import record_of
from treeai._language.schema.reader import Reader
from treeai._language.schema.references import FORMAT, is_newer
from treeai._language.schema.scalars import Count, Name
from treeai._language.schema.value_type import Schema, SchemaWriter, ValueType
from treeai._language.yaml import parser
from treeai._language.yaml.diagnostics import with_source_lines
from treeai._language.yaml.files import PROJECT_FILE, absolute, read_text, real, shown, traversable
from treeai._language.yaml.items import Item


class _UncheckedGame(ValueType):
    """A game as it is written. It is checked with the assets, once the plugins have registered theirs."""

    label = GAME.label

    def read(self, item: Item, reader: Reader) -> Any:
        return item.plain()

    def schema(self, writer: SchemaWriter) -> Schema:
        return GAME.definition(writer)


@dataclass(frozen=True, kw_only=True)
class Project(Checked):
    """The file `treeai.yaml` marks a project's folder. Every command finds it from there, or from any folder below.

    Attributes:
        assets: Folders, searched recursively for .yaml and .yml files. By default, the project's own. Names that start
            with a dot are skipped. Links to folders are followed, unless they lead back up.
        plugins: Modules with a `register(registry)`, importable from this folder.
        policy: The capacity policy of worlds that name none.
        game: The game of scenarios that name none, with any parameters.
        format: The version of the asset format that it is written in.
    """

    assets: tuple[str, ...] = (".",)
    plugins: tuple[Annotated[str, Name()], ...] = ()
    policy: Annotated[str | None, Name()] = None
    game: Annotated[Any, _UncheckedGame()] = None
    format: Count = FORMAT
    written: Item

    def check(self, reader: Reader) -> None:
        for entry in self.written.value["plugins"].value if self.plugins else ():
            if re.search(r"\.py$|[/\\]", entry.text):
                reader.error(entry.at, f"'{entry.text}' is a path. Name the module, with dots and without '.py'")


def load(*paths: str | PathLike[str] | Traversable, registry: Registry | None = None) -> Assets:
    """Read and check the assets in some files and folders. Raises `AssetError`, with every problem that it found.

    Each is a path or an `importlib.resources` traversable, such as a package's folder or a `zipfile.Path`.
    Files of a project bring its record of renames, and its policy if they hold that. Warnings are logged.
    """
    sources = Sources(tuple(map(traversable, paths)), registry or Registry())
    surroundings = [_surroundings(path) for path in sources.disk_paths]
    folders = [real(path) for path in sources.disk_paths]
    records = (record for record, _ in surroundings if record and not _is_within(record, folders))
    policies = (policy for _, policy in surroundings if policy)
    return load_for_game(replace(sources, records=tuple(dict.fromkeys(records)), policies=tuple(policies)))


def _surroundings(path: Path) -> tuple[Path | None, str | None]:
    """Where the renames of a file or a folder are recorded, and its project's policy. It imports nothing."""
    if file := find_project(path):
        try:
            project = _read_project(file, needs_folders=False)  # a game may ship only some of them
        except AssetError as error:  # the game did not ask for this file
            logger.warning("%s is loaded without its project's policy and renames: %s", shown(path), error)
        else:
            places = _places(project, file)
            if _is_within(path, [real(place) for place in places]):
                return next((place / RECORD_FILE for place in places if place.is_dir()), None), project.policy
    return (absolute(path).with_name(RECORD_FILE) if path.is_file() else None), None


def _is_within(path: Path, places: Sequence[Path]) -> bool:
    """Whether a path is at or below one of some real paths, even by way of a link that leads out of it."""
    return any(real(step) in places for step in (path, *absolute(path).parents, *real(path).parents))


def load_project(path: str | PathLike[str] = ".", *, registry: Registry | None = None) -> Assets:
    """Load the project at or above `path`, after adding its plugins and the installed ones to the registry."""
    file = find_project(Path(path))
    if file is None:
        raise asset_error(f"there is no {PROJECT_FILE} here or in any folder above", Location(shown(Path(path))))
    return load_for_game(project_sources(file, registry=registry))


def find_project(path: Path) -> Path | None:
    """The nearest project file at or above a file or a folder: along the path as it is written, or where it leads."""
    folders = (folder for start in (absolute(path), real(path)) for folder in (start, *start.parents))
    return next((real(folder) / PROJECT_FILE for folder in folders if (folder / PROJECT_FILE).is_file()), None)


def project_sources(
    file: Path | None,
    assets: Sequence[Path] = (),
    plugins: Sequence[str] = (),
    registry: Registry | None = None,
    loading: Callable[[], AbstractContextManager[object]] = nullcontext,
) -> Sources:
    """What a project file names, if there is one, and more besides.

    This imports the plugins, each within `loading`, which may catch its `AssetError`.
    """
    registry = registry or Registry()
    with loading():
        _guarded("an installed plugin", None, registry.add_installed_plugins)
    paths = list(assets)
    policy = None
    game = None
    if file is not None:
        project = _read_project(file)
        paths[:0] = _places(project, file)
        policy = project.written.get("policy") if project.policy else None
        game = None if project.game is None else project.written.get("game")
        for name, entry in zip(
            project.plugins, project.written.value["plugins"].value if project.plugins else (), strict=True
        ):
            with loading():
                _add_plugin(registry, name, file.parent, entry.at)
    for name in plugins:
        with loading():
            _add_plugin(registry, name, file.parent if file else Path.cwd(), None)
    return Sources(tuple(paths), registry, policy=policy, game=game, folder=file.parent if file else None)


def _places(project: Project, file: Path) -> list[Path]:
    return [file.parent / folder.replace("\\", "/") for folder in project.assets]


def _read_project(file: Path, needs_folders: bool = True) -> Project:
    text = read_text(file)
    parsed = parser.parse(text, shown(file))
    document = parsed.documents[0] if parsed.documents else Item({}, Location(shown(file), 1, 1))
    reader = Reader(Catalog(), PROJECT_FILE, document, Scope(), lambda *_: None)
    if (version := document.get("format")) and is_newer(version):
        reader.error(version.at, f"this project was made by a newer treeai: its format is {version.text}")
    else:
        project: Project = reader.read(record_of(Project), document)
    for extra in parsed.documents[1:]:
        reader.error(extra.at, "a project file is one document. Put assets in files of their own")
    if needs_folders and not reader.errors and (folders := document.get("assets")):
        for entry in folders.value:
            if not (file.parent / entry.text.replace("\\", "/")).exists():
                reader.error(entry.at, f"there is no folder '{entry.text}' beside this file")
    if parsed.diagnostics or reader.errors:
        raise AssetError(with_source_lines([*parsed.diagnostics, *reader.diagnostics], {shown(file): text}))
    return project


def _add_plugin(registry: Registry, name: str, folder: Path, at: Location | None) -> None:
    importlib.invalidate_caches()
    _guarded(f"the plugin '{name}'", at, lambda: _import_plugin(registry, name, real(folder)))


def _import_plugin(registry: Registry, name: str, folder: Path) -> None:
    top = name.partition(".")[0]
    if top.isidentifier() and top != "treeai" and PathFinder.find_spec(top, [str(folder)]):
        _check_name_is_free(name, folder)
        _make_importable(folder)
    registry.add_plugin(name)


def _check_name_is_free(name: str, folder: Path) -> None:
    """Refuse a project's own module, or a package that holds it, if another module has its name."""
    parts = name.split(".")
    for depth, part in enumerate(parts):
        module = ".".join(parts[: depth + 1])
        own = PathFinder.find_spec(part, [str(folder.joinpath(*parts[:depth]))])
        if own is None or own.origin is None:  # a folder without `__init__.py` takes nobody's place
            continue
        if module in sys.stdlib_module_names:
            raise ImportError(f"Python has its own module '{module}'. Give yours another name")
        other = getattr(sys.modules[module], "__file__", None) if module in sys.modules else own.origin
        if other is None or real(Path(other)) != real(Path(own.origin)):
            where = f" ({shown(Path(other))})" if other else ""
            raise ImportError(f"another module '{module}' is in use{where}. Give one of them another name")


def _make_importable(folder: Path) -> None:
    """Let imports find a project's modules, also those that a plugin makes later. Mostly, they do already."""
    index = next((index for index, entry in enumerate(sys.path) if entry == str(folder)), None)
    if index is None:
        sys.path.insert(0, str(folder))
    elif any(PathFinder.find_spec(name, sys.path[:index]) for name in _modules_in(folder)):
        sys.path.insert(0, sys.path.pop(index))  # an earlier entry hides one of them


def _modules_in(folder: Path) -> list[str]:
    names = {path.name.partition(".")[0] for path in folder.glob("[!.]*")} - {"__pycache__"}
    return [name for name in names if PathFinder.find_spec(name, [str(folder)])]


def _guarded(what: str, at: Location | None, action: Callable[[], Any]) -> None:
    try:
        action()
    except (Exception, SystemExit) as error:  # a game's module may parse the command line as it is imported
        package = str(Path(__file__).parents[1])
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [f for f in frames if not f.filename.startswith((package, "<")) and "importlib" not in f.filename]
        where = f" ({shown(Path(theirs[-1].filename))}:{theirs[-1].lineno})" if theirs else ""
        problem = Diagnostic("error", f"cannot load {what}: {describe(error)}{where}", at)
        raise AssetError(with_source_lines([problem], {at.file: read_text(Path(at.file))} if at else {})) from error
