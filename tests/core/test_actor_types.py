"""What mypy makes of an actor, in a game and within the package."""

import re
import shutil
from pathlib import Path

import pytest

import treeai

api = pytest.importorskip("mypy.api")

ROOT = Path(treeai.__file__).parents[1]
CODE = """
from treeai._core.actors.actor import Actor
def use(actor: Actor) -> None:
    reveal_type(actor.position)
    reveal_type(actor.tags)
    reveal_type(actor.team)
    actor.position = (1, 2)
    actor.tags |= {"Hurt"}
    actor.team = 5
    actor._positon
"""


@pytest.mark.parametrize(("settings", "wrong_lines"), [("", ["9"]), (ROOT / "pyproject.toml", ["9", "10"])])
def test_attributes_have_their_types_and_within_the_package_a_misspelled_one_is_caught(
    settings, wrong_lines, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "treeai" / "_core", "treeai/_core")  # the whole package would take much longer
    Path("treeai/__init__.py").touch()
    Path("game.py").write_text(CODE, encoding="utf-8")
    output, errors, _ = api.run(
        [f"--config-file={settings}", "--no-site-packages", "--follow-imports=silent", "game.py"]
    )
    revealed = [re.sub(r"\w+\.", "", name) for name in re.findall(r'Revealed type is "(.*)"', output)]
    assert revealed == ["Position", "Tags", "str | None"], output + errors
    assert re.findall(r"game\.py:(\d+): error", output) == wrong_lines, output
