"""A game in a process that lacks what a frozen game lacks."""

import json
import runpy
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import treeai
from treeai._tools.pyinstaller import hook_dirs

HERE = Path(__file__).parent
LEFT_OUT = [*runpy.run_path(f"{hook_dirs()[0]}/hook-treeai.py")["excludedimports"], "click"]
GREEDY = (HERE / "assets.yaml").read_text(encoding="utf-8")
OPTIMAL = GREEDY.replace("GreedyWithCapacity", "Optimal")


@pytest.fixture
def play(tmp_path):
    def play(text, without=()):
        with zipfile.ZipFile(tmp_path / "ai.zip", "w") as archive:
            archive.writestr("army.yaml", text)
        code = f"import runpy, sys; sys.modules.update(dict.fromkeys({without})); runpy.run_path(sys.argv.pop(1))"
        command = [sys.executable, "-c", code, HERE / "game.py", tmp_path / "ai.zip"]
        done = subprocess.run(command, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return play


@pytest.mark.slow
def test_a_large_greedy_game_ticks_saves_restores_and_reloads_the_same_without_them(play):
    full = play(GREEDY)
    bare = play(GREEDY, LEFT_OUT)
    assert (full.pop("libraries"), bare.pop("libraries")) == (["numpy"], [])
    assert bare == full
    assert (len(bare["orders"]), len(bare["problems"]), bare["imported"]) == (200, 1, [])


@pytest.mark.slow
def test_no_tick_imports_a_module_for_optimal(play):
    result = play(OPTIMAL, [name for name in LEFT_OUT if name not in ("numpy", "scipy")])
    assert (len(result["orders"]), result["imported"]) == (200, [])


def test_no_tick_imports_numpy_for_a_large_batch_of_actors_that_are_no_units(monkeypatch):
    world = treeai.World(treeai.load_text({"a.yaml": "plan: p\nbatches: [{intent: Engage}]"}))
    for _ in range(40):
        world.spawn(squad="a")
    monkeypatch.setitem(sys.modules, "numpy", None)
    session = world.tactics.open("actor_1", "p", assignee_sources=["Actors"], target_sources=["Actors"])
    assert session.evaluation.why("actor_2").stage == "resolver"


@pytest.mark.parametrize("library", ["scipy", "numpy"])
def test_optimal_without_a_library_is_a_located_error_at_load(play, library):
    [(location, message)] = play(OPTIMAL, [library])["refused"]
    assert location.endswith("ai.zip/army.yaml:16")
    assert f"the allocator 'Optimal' needs the package {library}" in message


def test_a_plan_from_python_is_refused_too(monkeypatch):
    world = treeai.World(treeai.load_text({"a.yaml": GREEDY}))
    monkeypatch.setitem(sys.modules, "scipy", None)
    plan = {"batches": [{"intent": "Engage", "allocator": "Optimal"}]}
    with pytest.raises(treeai.AssetError, match="needs the package scipy"):
        world.tactics.open(world.spawn(squad="a"), plan, assignee_sources=["SquadMembers"], target_sources=[])
