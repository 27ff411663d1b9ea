"""A project's own Python modules, which are imported anew when one changes."""

from __future__ import annotations

import contextlib
import os
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from treeai._core.diagnostics import AssetError, Diagnostic

_NOT_OWN = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[2])


class Plugins:
    """One attempt to import a project's plugins.

    Its modules are in `sys.modules` only while it is in use. So the next attempt imports them again, and two projects
    can each have a module of one name. Installed libraries are imported once.

    Attributes:
        errors: The errors of the plugins that failed, and of the project file.
    """

    def __init__(self) -> None:
        self.errors: list[Diagnostic] = []
        self._modules: dict[str, ModuleType] = {}
        self._blamed: list[Path] = []

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        """Keep the error of a plugin, so that the others are loaded all the same."""
        try:
            with contextlib.chdir(Path.cwd()):  # the names of files rest on the current folder, which a game may change
                yield
        except AssetError as error:
            self.errors += error.diagnostics
            cause = error.__cause__
            frames = traceback.extract_tb(cause.__traceback__ if cause else None)
            files = [getattr(cause, "filename", None), *(frame.filename for frame in frames)]
            self._blamed += [Path(file) for file in files if isinstance(file, str)]

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        before = dict(sys.modules)
        sys.modules.update(self._modules)
        was_off = sys.dont_write_bytecode
        sys.dont_write_bytecode = True  # or a plugin that is saved twice in one second could be taken for unchanged
        try:
            yield
        finally:
            sys.dont_write_bytecode = was_off
            added = {name: module for name, module in list(sys.modules.items()) if before.get(name) is not module}
            self._modules |= {name: module for name, module in added.items() if _is_own(module)}
            for name in self._modules:
                sys.modules.pop(name, None)
            sys.modules.update({name: before[name] for name in self._modules.keys() & before.keys()})

    def files(self, folder: Path | None) -> Iterator[Path]:
        """The files and folders to watch: after a change in one, importing again may give another result."""
        yield from (Path(file) for module in self._modules.values() if (file := vars(module).get("__file__")))
        yield from self._blamed
        for parent, subfolders, names in os.walk(folder) if folder and self.errors else ():
            is_environment = "pyvenv.cfg" in names
            subfolders[:] = [name for name in subfolders if name.isidentifier() and not is_environment]
            yield from (Path(parent, name) for name in (".", *names) if name.endswith((".", ".py")))


def _is_own(module: object) -> bool:
    """Whether a module is plain Python that is neither installed nor treeai's."""
    names = vars(module) if type(module) is ModuleType else {}
    file = names.get("__file__")
    places = [file] if file else list(names.get("__path__", ()))  # a package without `__init__.py` has no file
    if not places or (file and not str(file).endswith(".py")):
        return False
    place = Path(places[0])
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(place.parts)
    return not (is_installed or any(map(place.is_relative_to, _NOT_OWN)))
