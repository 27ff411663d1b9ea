import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import treeai
from tests.tools.studio.client import Client, wait_until

if not os.environ.get("CI"):
    pytest.importorskip("tcod", reason="the game needs python-tcod")

PROJECT = Path(__file__).parents[2] / "examples" / "roguelike"
TO_THE_DOOR = "j" + "l" * 15 + "hh"
INTO_THE_ROOM = "j" + "l" * 19 + "....hjkluy..llllhhhh......"
# SDL reads its choice of driver once, so a window needs a process of its own.
TYPIST = """
import runpy
import tcod.event
from rogue.window import draw

keys = iter({keys})
tcod.event.wait = lambda timeout: [tcod.event.KeyDown(scancode=0, sym=tcod.event.KeySym[next(keys)], mod=0)]
print(draw(runpy.run_path("play.py", run_name="__main__")["session"].dungeon))
"""


@pytest.fixture(autouse=True)
def project(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.syspath_prepend(PROJECT)
    monkeypatch.chdir(PROJECT)


@pytest.fixture
def start(tmp_path):
    from rogue_ai import Session

    return lambda: Session(tmp_path / "crypt.save")


def play(session, keys):
    """The dungeon and the monsters' minds after each key."""
    rounds = []
    for key in keys:
        session.press(key)
        session.update()
        minds = [(one.brain.state, repr(one.contacts)) for one in session.world.actors if one.brain]
        rounds.append((session.dungeon.to_dict(), minds))
    return rounds


def test_the_game_does_not_import_treeai():
    nodes = [node for file in PROJECT.glob("rogue/*.py") for node in ast.walk(ast.parse(file.read_bytes()))]
    imported = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"numpy", "rogue", "tcod"}


@pytest.mark.parametrize("engine", ["compiled", "py_trees"])
def test_the_scenarios_pass_without_a_warning_and_reach_everything(treeai_cli, engine):
    result = treeai_cli("test", "--engine", engine, "--fail-under", 100)
    assert (result.exit_code, "warning" in result.output) == (0, False), result.output


def test_a_scenario_plays_the_same_game_as_the_window(start):
    session = start()
    keys = (TO_THE_DOOR + "l" * 16).ljust(40, ".")
    with treeai.run_scenario(session.world.assets, "raid").world as world:
        assert world.game.dungeon.to_dict() == play(session, keys)[-1][0]


def test_a_save_from_each_round_of_a_fight_goes_on_exactly(start):
    rounds = play(start(), INTO_THE_ROOM)
    assert {"The orc shouts.", "The orc hits the hero.", "The hero hits the orc."} <= set(rounds[-1][0]["messages"])
    session = start()
    play(session, INTO_THE_ROOM[:15])
    for key, expected in zip(INTO_THE_ROOM[15:35], rounds[15:35], strict=True):
        session.save()
        session = start()
        assert play(session, key) == [expected]
        assert session.world.diagnostics == []


def test_the_monsters_fall_asleep_once_the_hero_is_dead(start):
    from rogue.window import draw

    session = start()
    session.dungeon.hero.hp = 1
    _, minds = play(session, INTO_THE_ROOM)[-1]
    assert session.world.actor("hero") is None
    assert {state for state, _ in minds} == {"Asleep"}
    assert "You are dead" in str(draw(session.dungeon))


@pytest.mark.slow
def test_the_window_takes_keys_and_saves_and_a_new_one_goes_on(tmp_path):
    def run(*keys):
        command = [sys.executable, "-c", TYPIST.format(keys=keys), tmp_path / "slot"]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    screen = run("DOWN", *["RIGHT"] * 14, "L", "PERIOD", "S", "ESCAPE")
    assert "Round 17" in screen
    assert "The orc shouts." in screen
    assert run("ESCAPE") == screen


def test_the_studio_stops_at_a_breakpoint_and_steps_by_rounds(start):
    session = start()
    with treeai.Studio(session.world) as session.studio, Client(session.studio.url, session.update) as page:
        wait_until(lambda: page("debug.view")["history"], session.update)
        page("debug.set_breakpoint", kind="state", subject="tree:monster[Awake/Fight]")
        session.press(TO_THE_DOOR)
        wait_until(lambda: page.state["hits"], session.update)
        assert (page.state["hits"][0]["actor"], session.dungeon.round) == ("orc_1", 16)
        page("debug.step")
        wait_until(lambda: session.dungeon.round == 17, session.update)
        assert page.values("orc_1", "time", "foe.visible") == [17, "true"]
        assert session.game.keys == "h"


def test_an_edit_reaches_the_monsters_in_mid_fight(start, tmp_path):
    session = start()
    play(session, TO_THE_DOOR + "..")
    file = shutil.copytree(PROJECT / "ai", tmp_path / "ai") / "monster.yaml"
    file.write_text(file.read_text().replace("caution: 0.5", "caution: 2"))
    registry = treeai.Registry()
    registry.add_plugin("rogue_ai")
    assert session.world.reload(treeai.load(tmp_path / "ai", registry=registry)) == []
    assert session.world.actor("orc_1").brain.state == "Awake/Fight"
    play(session, ".")
    assert session.world.actor("orc_1").brain.state.startswith("Awake/Hurt")
