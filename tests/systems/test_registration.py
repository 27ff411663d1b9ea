"""A system is one folder and one line. Each test adds or removes one in a copy of the package."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.test_docs import ROOT, blocks_of

LANES = '"treeai._systems.lanes",'
ASSETS = """
{behavior_tree: idler, root: {wait: 5}}
---
{scenario: idle, duration: 1, actors: [{id: ann, brain: idler, side: left, properties: {power: 1}}]}
"""
SAVED = """
import treeai

world = treeai.World(treeai.load("a.yaml"))
world.remove(world.spawn())
world.save("save.json")
world = treeai.World.restore("save.json", world.assets)
npc = world.spawn(brain="idler")
world.tick(1)
print(npc.seen)
"""
TOOLS = """
from pathlib import Path

from treeai._assets.live.project import ReloadingProject
from treeai._tools.cli.main import cli
from treeai._tools.studio.player import Player

for line in ("run a.yaml --record x.rec", "view x.rec -o x.html", "explain x.rec --at 1 --actor ann"):
    cli(line.split(), standalone_mode=False)
project = ReloadingProject(None, (), (), Path("a.yaml"))
project.poll()
player = Player(project, "idle")
player.turn()
view = player.debugger.view()
print("the studio shows", view["history"]["chunk"]["actors"][0]["id"], view["state"]["failure"])
project.close()
"""


@pytest.fixture
def package(tmp_path):
    shutil.copytree(ROOT / "treeai", tmp_path / "site" / "treeai")
    return tmp_path / "site" / "treeai"


def replace_line(package, new):
    systems = package / "_assets" / "systems.py"
    systems.write_text(systems.read_text(encoding="utf-8").replace(LANES, new), encoding="utf-8")


def run(package, *arguments):
    env = os.environ | {"PYTHONPATH": str(package.parent)}
    done = subprocess.run([sys.executable, *arguments], cwd=package.parents[1], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr + done.stdout
    return done


def test_the_system_of_the_manual_can_be_added(package, tmp_path):
    (package / "_systems" / "census").mkdir()
    for block in blocks_of((ROOT / "docs" / "reference" / "internals.md").read_text(encoding="utf-8")):
        if block.text.startswith("# treeai/_systems/census/"):
            (package.parent / block.text.split()[1]).write_text(block.text, encoding="utf-8")
    replace_line(package, f'{LANES} "treeai._systems.census",')
    (tmp_path / "a.yaml").write_text(ASSETS.replace("{wait: 5}", "{set: {self.seen: =born()}}"), encoding="utf-8")
    assert json.loads(run(package, "-m", "treeai", "run", "a.yaml", "--json").stdout)["born"] == 1
    assert run(package, "-c", SAVED).stdout == "2\n"


def test_the_skirmish_and_the_tools_work_without_the_lanes(package, tmp_path):
    shutil.rmtree(package / "_systems" / "lanes")
    replace_line(package, "")
    for folder in ("trees", "plans", "scenarios"):
        shutil.copytree(ROOT / folder, tmp_path / "game" / folder, ignore=shutil.ignore_patterns("lane_*"))
    for file in ("treeai.yaml", "my_game.py"):
        shutil.copy(ROOT / file, tmp_path / "game")
    run(package, "-m", "treeai", "run", "game/scenarios/squad_skirmish.yaml")
    (tmp_path / "a.yaml").write_text(ASSETS, encoding="utf-8")
    done = run(package, "-c", TOOLS)
    assert "ann: runs wait" in done.stdout
    assert "Lanes" not in done.stdout
    assert "ann has made no decision by 1s" in done.stdout
    assert "the studio shows ann None" in done.stdout
    assert (tmp_path / "x.html").exists()
