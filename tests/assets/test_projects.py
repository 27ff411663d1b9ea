"""Loading projects with plugins, and loading in threads, within one process."""

import ast
import gc
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import treeai

PLUGIN = """
def register(registry):
    from namesake.words import WORD

    @registry.task
    def speak(ctx) -> None:
        import late_sibling
        ctx.blackboard["said"] = [WORD, late_sibling.WORD]
"""


@pytest.fixture
def project(write, monkeypatch):
    def project(name):
        write(PLUGIN, f"{name}/namesake/__init__.py")
        write(f"WORD = '{name}'", f"{name}/namesake/words.py")
        write(f"WORD = '{name}'", f"{name}/late_sibling.py")
        write("{behavior_tree: t, blackboard: {said: null}, root: Speak}", f"{name}/tree.yaml")
        return write("plugins: [namesake]", f"{name}/treeai.yaml").parent.resolve()

    monkeypatch.setattr(sys, "path", list(sys.path))
    yield project
    for module in ("namesake", "namesake.words", "late_sibling"):
        sys.modules.pop(module, None)


def said(folder):
    world = treeai.World(treeai.load_project(folder))
    npc = world.spawn(brain="t")
    world.tick(0)
    return npc.brain.blackboard["said"]


def test_a_plugin_that_is_named_like_a_module_in_use_is_refused(project):
    one = project("one")
    treeai.load_project(one)
    module = sys.modules["namesake"]
    with pytest.raises(treeai.AssetError, match=r"two/treeai.yaml:1:11: .* another module 'namesake' is in use \(one/"):
        treeai.load_project(project("two"))
    assert sys.modules["namesake"] is module
    assert said(one) == ["one", "one"]


def test_the_same_holds_in_a_folder_without_an_init_file(write):
    for name in ("one", "two"):
        write("def register(registry): pass", f"{name}/loose_folder/ai.py")
        write("plugins: [loose_folder.ai]", f"{name}/treeai.yaml")
    treeai.load_project("one")
    with pytest.raises(treeai.AssetError, match=r"another module 'loose_folder\.ai' is in use"):
        treeai.load_project("two")
    del sys.modules["loose_folder"]


@pytest.mark.parametrize("name", ["json", "tabnanny", "yaml"])
def test_a_plugin_never_takes_the_place_of_a_library(write, name):
    write("def register(registry): pass", f"{name}.py")
    write(f"plugins: [{name}]", "treeai.yaml")
    before = (sys.modules.get(name), list(sys.path))
    with pytest.raises(treeai.AssetError, match="another name"):
        treeai.load_project()
    assert (sys.modules.get(name), sys.path) == before


@pytest.mark.parametrize("command", ["validate", "diff"])
def test_two_copies_of_a_project_can_be_checked_and_compared(project, treeai_cli, command):
    result = treeai_cli(command, project("one"), project("two"))
    assert result.exit_code == 0, result.output


def test_a_project_that_is_importable_already_changes_neither_the_path_nor_its_module(project):
    folder = project("one")
    sys.path.append(str(folder))
    path = list(sys.path)
    module = __import__("namesake")
    assert said(folder) == ["one", "one"]
    assert (sys.path, sys.modules["namesake"]) == (path, module)


class Litter:
    """Garbage whose collection lets another thread run, even in the middle of `ast.parse`."""

    def __init__(self):
        self.cycle = self

    def __del__(self):
        sum(range(50))


@pytest.mark.slow
def test_trees_load_and_compile_in_several_threads(write):
    nodes = "".join(f"\n    - set: {{n: '=max(n, 0) + (1 if [n, [{n}]] else 0)'}}" for n in range(60))
    file = write(f"behavior_tree: t\nblackboard: {{n: 0}}\nroot:\n  sequence:{nodes}")

    def count(_):
        world = treeai.World(treeai.load(file))
        npc = world.spawn(brain="t")
        world.tick(0)
        return npc.brain.blackboard["n"]

    def litter(phase, info):
        Litter()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    gc.callbacks.append(litter)
    try:
        with ThreadPoolExecutor(6) as pool:
            assert set(pool.map(count, range(24))) == {60}
    finally:
        gc.callbacks.remove(litter)
        sys.setswitchinterval(interval)
    assert gc.isenabled()


@pytest.mark.slow
def test_only_one_module_calls_pythons_parser_and_compiler():
    callers = {
        file.name
        for file in Path(treeai.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("ast.parse", "ast.literal_eval", "compile")
    }
    assert callers == {"python.py"}
