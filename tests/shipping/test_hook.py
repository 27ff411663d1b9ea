"""The PyInstaller hook against the package's own imports, without PyInstaller."""

import ast
import pkgutil
import runpy
import sys
import tomllib
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from treeai._core.reachability import reachable

ROOT = Path(__file__).parents[2]
ENTRY_POINTS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["entry-points"]
[FOLDER] = pkgutil.resolve_name(ENTRY_POINTS["pyinstaller40"]["hook-dirs"])()
HOOK = runpy.run_path(f"{FOLDER}/hook-treeai.py")
FILES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for file in (ROOT / "treeai").rglob("*.py")
}


@cache
def nodes_of(module):
    return list(ast.walk(ast.parse(FILES[module].read_bytes()))) if module in FILES else ()


def imports_of(module):
    yield module.rpartition(".")[0] or module
    for node in nodes_of(module):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module
            yield from FILES.keys() & {f"{node.module}.{alias.name}" for alias in node.names}


@pytest.fixture(scope="module")
def found():
    """The modules that PyInstaller comes to, before it excludes any."""
    return reachable(["treeai", *HOOK["hiddenimports"]], imports_of)


def test_only_two_libraries_come_with_treeai(found):
    standard = {*sys.stdlib_module_names, "annotationlib", "typing_extensions"}  # in 3.14; for type checkers only
    libraries = {name.partition(".")[0] for name in found} - standard - {"treeai"}
    assert libraries - set(HOOK["excludedimports"]) == {"jsonschema", "yaml"}


def test_the_authoring_tools_and_the_modules_that_have_data_files_stay_out(found):
    assert {
        "treeai._tools.cli",
        "treeai._tools.importer",
        "treeai._tools.studio.in_game",
        "treeai._scenarios.sweep",
        "treeai._trace.replay.page",
    } <= FILES.keys() - found
    assert "importlib.resources" not in {name for module in found & FILES.keys() for name in imports_of(module)}


def test_each_module_that_is_imported_by_name_is_found(found):
    texts = {node.value for module in found for node in nodes_of(module) if isinstance(node, ast.Constant)}
    assert (
        {"treeai._systems.tactics.pipeline.array_scoring"}
        < (texts & FILES.keys()) - {"treeai._tools.studio.in_game"}
        <= found
    )


@pytest.mark.parametrize(
    ("scipy", "wanted"),
    [(None, False), (SimpleNamespace(filename=None), False), (SimpleNamespace(filename="__init__.py"), True)],
    ids=["not imported", "excluded", "imported"],
)
def test_the_parts_of_scipy_are_added_if_the_game_imports_it(found, scipy, wanted):
    added = []
    graph = SimpleNamespace(find_node={"scipy": scipy}.get)
    HOOK["hook"](SimpleNamespace(module_graph=graph, add_imports=lambda *names: added.extend(names)))
    used = {name for name in found if name.startswith("scipy.")}
    assert used & reachable(added, imports_of) == (used if wanted else set())
