"""Assets and plugins as they were when a sweep began, in a form that any process on any machine can load."""

from __future__ import annotations

import ast
import hashlib
import importlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from treeai._assets.assets import Assets, Sources
from treeai._assets.loading.analysis import with_game
from treeai._assets.loading.loader import load_sources
from treeai._assets.registry import Registry, plugins_of
from treeai._language.expressions.python import parse_python
from treeai._language.yaml import parser
from treeai._language.yaml.files import read_text, shown
from treeai._language.yaml.items import Item

_INSTALLED = ("site-packages", "dist-packages")


class _InMemory(Sources):
    """Sources whose documents come from their `edit` alone."""

    def resources(self) -> list[tuple[str, Traversable]]:
        return []


@dataclass(frozen=True)
class Snapshot:
    """A project's asset `texts`, by their names in messages, and the game's own `code`, by path from `sys.path`.

    Attributes:
        other_code: A digest of each module that is being worked on elsewhere, as in an editable install.
    """

    texts: dict[str, str]
    local: str | None
    policy: Item | None
    game: Item | None
    plugins: tuple[str, ...]
    code: dict[str, bytes]
    other_code: dict[str, str]

    @classmethod
    def of(cls, sources: Sources) -> Snapshot:
        installed = Registry()
        installed.add_installed_plugins()
        plugins = tuple(name for name in plugins_of(sources.registry) if name not in plugins_of(installed))
        texts = {shown(file): read_text(file) for file in sources.files()}
        code = {file.relative_to(root).as_posix(): file.read_bytes() for root, file in _code_of(plugins)}
        reached = {name: file for name, file in _modules_reached(plugins_of(sources.registry)) if name not in code}
        other_code = {name: hashlib.sha256(file.read_bytes()).hexdigest() for name, file in reached.items()}
        local = shown(sources.local) if sources.local else None
        return cls(texts, local, sources.policy, sources.game, plugins, code, other_code)

    def load(self) -> Assets:
        registry = Registry()
        registry.add_installed_plugins()
        for name in self.plugins:
            registry.add_plugin(name)
        local = None if self.local is None else Path(self.local)

        def add_documents(parsed: list[Item]) -> None:
            for file, text in self.texts.items():
                documents = parser.parse(text, shown(local) if local and file == self.local else file).documents
                parsed += [with_game(document, self.game) for document in documents]

        return load_sources(_InMemory((), registry, local, self.policy, add_documents, self.game))


class UnpackedCode:
    """A snapshot's code in a folder, for a process that may have other modules of the same names."""

    def __init__(self, snapshot: Snapshot, folder: Path) -> None:
        for name, content in snapshot.code.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        importlib.invalidate_caches()
        self._folder = str(folder)
        self._tops = {name.partition("/")[0].removesuffix(".py") for name in snapshot.code} - sys.stdlib_module_names
        self._modules: dict[str, ModuleType] = {}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Let imports find this code first. Afterwards, the process has its own modules back."""
        others = self._take_modules()
        sys.modules.update(self._modules)
        sys.path.insert(0, self._folder)
        try:
            yield
        finally:
            sys.path.remove(self._folder)
            self._modules = self._take_modules()
            sys.modules.update(others)

    def _take_modules(self) -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in tuple(sys.modules) if name.partition(".")[0] in self._tops}


def _code_of(plugins: tuple[str, ...]) -> Iterator[tuple[Path, Path]]:
    """The plugins that pip did not install, and whatever they import from beside them, each after its folder."""
    roots: dict[Path, list[str]] = {}
    for top in (name.partition(".")[0] for name in plugins):
        module = sys.modules[top]
        place = Path(next(iter(getattr(module, "__path__", ())), None) or module.__file__ or "")
        if top != "treeai" and place.parent.name not in _INSTALLED:
            roots.setdefault(place.parent, []).append(top)
    for root, tops in roots.items():
        for top in tops:  # it grows
            for file in _files_of(root, top):
                yield root, file
                tops += sorted(_imports_in(file) - {*tops, "treeai"})


def _modules_reached(plugins: Iterable[str]) -> Iterator[tuple[str, Path]]:
    """The Python files that the plugins' imports lead to, wherever they are, except for installed ones."""
    tops = list(dict.fromkeys(name.partition(":")[0].partition(".")[0] for name in plugins))
    for top in tops:  # it grows
        try:
            spec = None if top == "treeai" or top in sys.stdlib_module_names else find_spec(top)
        except ValueError:  # a module that was made in memory, such as __main__
            continue
        places = (spec.submodule_search_locations or filter(None, [spec.origin])) if spec else ()
        for root in (Path(place).parent for place in places if Path(place).parent.name not in _INSTALLED):
            for file in (file for file in _files_of(root, top) if file.suffix == ".py"):
                yield file.relative_to(root).as_posix(), file
                tops += sorted(_imports_in(file).difference(tops))


def _files_of(root: Path, top: str) -> list[Path]:
    """The file of a module, or the files of a package with its data."""
    folder = root / top
    module = root / f"{top}.py"
    if module.is_file() and not (folder / "__init__.py").is_file():
        return [module]
    if not any(folder.rglob("*.py")):
        return []
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    return [f for f in files if not any(part.startswith((".", "__pycache__")) for part in f.relative_to(root).parts)]


def _imports_in(file: Path) -> set[str]:
    try:
        parts = list(ast.walk(parse_python(file.read_bytes()))) if file.suffix == ".py" else []
    except SyntaxError:
        return set()  # it will say so itself, if anything imports it
    names = [alias.name for part in parts if isinstance(part, ast.Import) for alias in part.names]
    names += [part.module for part in parts if isinstance(part, ast.ImportFrom) and part.module and not part.level]
    return {name.partition(".")[0] for name in names}
