"""The tools know the lanes only through their view, so they work in a package that lacks that folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import treeai
import treeai._assets.systems
import treeai._lanes

ASSETS = """
{behavior_tree: idler, root: {wait: 5}}
---
{scenario: idle, duration: 1, actors: [{id: ann, brain: idler, side: left, properties: {power: 1}}]}
"""
TOOLS = """
from pathlib import Path

from treeai._assets.live.project import ReloadingProject
from treeai._cli.main import cli
from treeai._studio.player import Player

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


def test_the_tools_work_without_the_folder_of_the_lanes(tmp_path):
    package = tmp_path / "site" / "treeai"
    original = Path(treeai.__file__).parent
    shutil.copytree(original, package)
    shutil.rmtree(package / Path(treeai._lanes.__file__).parent.relative_to(original))
    systems = package / Path(treeai._assets.systems.__file__).relative_to(original)
    line = f'"{treeai._lanes.__name__}",'
    systems.write_text(systems.read_text(encoding="utf-8").replace(line, ""), encoding="utf-8")
    (tmp_path / "a.yaml").write_text(ASSETS, encoding="utf-8")
    env = os.environ | {"PYTHONPATH": str(package.parent)}
    done = subprocess.run([sys.executable, "-c", TOOLS], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "ann: runs wait" in done.stdout
    assert "Lanes" not in done.stdout
    assert "ann has made no decision by 1s" in done.stdout
    assert "the studio shows ann None" in done.stdout
    assert (tmp_path / "x.html").exists()
