import typing
from pathlib import Path

import pytest

import treeai

GAME = """
from typing import Any, assert_type

import treeai


class Arena(treeai.Game):
    def draw(self, canvas: treeai.Canvas) -> None:
        canvas.rect((0, 0), [1.5, 2], color=(1, 2, 3))


class Look(treeai.Task):
    def enter(self, ctx: treeai.Context[Arena]) -> None:
        assert_type(ctx.world.game, Arena)
        ctx.debug.line(ctx.actor, treeai.Target(ctx.actor), color="red")


def bare(ctx: treeai.Context, world: treeai.World) -> None:
    assert_type(ctx.world.game, Any)
    assert_type(world.game, Any)
    made = treeai.World(world.assets, game=Arena())
    assert_type(made.game, Any)
"""


@pytest.mark.slow
def test_a_context_names_its_game_for_mypy(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api")
    monkeypatch.setenv("MYPYPATH", str(Path(treeai.__file__).parents[1]))
    options = ["--strict", "--config-file=", "--follow-imports=silent", "--no-site-packages", f"--cache-dir={tmp_path}"]
    report, _, status = api.run([*options, "-c", GAME])
    assert status == 0, report


def test_a_context_names_its_game_at_run_time():
    assert typing.get_args(treeai.Context[treeai.Game]) == typing.get_args(treeai.World[treeai.Game]) == (treeai.Game,)
