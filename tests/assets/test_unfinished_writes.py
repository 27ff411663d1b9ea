"""A project whose rename was killed between two files does not load."""

import subprocess
import sys
from pathlib import Path

import pytest

import treeai

DIES = """
import os, runpy, sys
sys.addaudithook(lambda event, args: event == "os.rename" and str(args[1]).endswith("b.yaml") and os._exit(9))
runpy.run_module("treeai", run_name="__main__")
"""


@pytest.mark.parametrize("folder", ["game/ai", "beside"])
def test_a_half_renamed_project_is_refused_until_the_rename_is_run_again(write, treeai_cli, monkeypatch, folder):
    write(f"assets: [../{folder}]", "game/treeai.yaml")
    a = write("{behavior_tree: a, shared: {alarm: false}, root: {set: {shared.alarm: true}}}", f"{folder}/a.yaml")
    b = write("{behavior_tree: b, shared: {alarm: false}, root: {condition: shared.alarm}}", f"{folder}/b.yaml")
    apart = write("{behavior_tree: c, root: Succeed}", "game/apart.yaml")
    rename = ["rename", "shared:alarm", "siren"]
    assert subprocess.run([sys.executable, "-c", DIES, *rename], cwd="game", check=False).returncode == 9
    assert ("siren" in a.read_text(), "siren" in b.read_text()) == (True, False)

    result = treeai_cli("validate", "game")
    assert (result.exit_code, "stopped halfway" in result.output) == (2, True)
    monkeypatch.chdir("game")
    with pytest.raises(treeai.AssetError, match="stopped halfway"):
        treeai.load(Path("..", folder))
    assert treeai.load(apart).names("behavior_tree") == ["c"]

    assert treeai_cli(*rename).exit_code == 0
    assert treeai_cli("validate", "--strict").exit_code == 0
    assert ("siren" in a.read_text(), "siren" in b.read_text()) == (True, True)
