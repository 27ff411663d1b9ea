"""What `import treeai` loads."""

import subprocess
import sys

import pytest

import treeai

GAME = """
import sys, treeai
world = treeai.World(treeai.load_text({"a.yaml": "{behavior_tree: t, root: Succeed}"}))
world.spawn(brain="t")
world.tick(1)
print(*sys.modules)
"""
TOOLS = ("studio", "lsp", "cli", "graphs", "replay", "view", "sweep", "editing", "numpy", "py_trees", "rich", "click")


def test_a_game_loads_no_tool():
    modules = subprocess.check_output([sys.executable, "-c", GAME], text=True).split()
    assert [module for module in modules if any(part.lstrip("_") in TOOLS for part in module.split("."))] == []


def test_every_public_name_is_there():
    assert all(getattr(treeai, name) and name in dir(treeai) for name in treeai.__all__)
    with pytest.raises(AttributeError, match="Wrold"):
        _ = treeai.Wrold


def test_the_command_prints_the_package_s_version():
    printed = subprocess.check_output([sys.executable, "-m", "treeai", "--version"], text=True)
    assert printed.split()[-1] == treeai.__version__
