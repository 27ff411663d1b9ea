import os
import re
from pathlib import Path

import pytest

if os.environ.get("CI"):
    import pygame
else:
    pygame = pytest.importorskip("pygame", reason="the game needs pygame-ce")

from examples.lane_battle import __main__ as game
from examples.lane_battle.battle import BASE_HEALTH, Battle
from examples.lane_battle.controls import Controls
from examples.lane_battle.view import BLUE, PURPLE, SIZE, View, to_screen


@pytest.fixture(autouse=True)
def offscreen(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    pygame.font.init()
    yield
    pygame.quit()


@pytest.fixture
def controls():
    return Controls(Battle(seed=1))


def mouse(controls, kind, point, button=pygame.BUTTON_LEFT):
    controls.handle(pygame.Event(kind, pos=to_screen(point), button=button))


def press(controls, key):
    controls.handle(pygame.Event(pygame.KEYDOWN, key=key))


def play(battle, seconds):
    for _ in range(int(seconds * 4)):
        battle.update(0.25)


def colour_at(battle, point):
    view = View(pygame.Surface(SIZE))
    view.draw(battle)
    return view.screen.get_at([int(coordinate) for coordinate in to_screen(point)])


@pytest.mark.parametrize(("presses", "lane"), [(0, 5), (1, 2)])
def test_a_key_switches_which_lane_the_ai_answers(controls, presses, lane):
    for x in (20, 30, 40):
        mouse(controls, pygame.MOUSEBUTTONDOWN, (x, 25))
    mouse(controls, pygame.MOUSEBUTTONDOWN, (20, 55), pygame.BUTTON_RIGHT)
    for _ in range(presses):
        press(controls, pygame.K_s)
    controls.battle.update(0)
    [guard] = (piece for piece in controls.battle.units if piece.owner == "right")
    assert guard.position == (100, lane * 10 + 5)


def test_the_balance_and_the_picture_follow_a_dragged_unit(controls):
    battle = controls.battle
    battle.send("ogre", 15)
    assert (colour_at(battle, (30, 15)), colour_at(battle, (30, 65))) == (BLUE, PURPLE)
    mouse(controls, pygame.MOUSEBUTTONDOWN, (1, 15))
    mouse(controls, pygame.MOUSEMOTION, (40, 65))
    assert (battle.world.lanes[1].power_balance, battle.world.lanes[6].power_balance) == (0.5, 0)
    assert (colour_at(battle, (30, 15)), colour_at(battle, (30, 65))) == (PURPLE, BLUE)


def test_a_unit_stands_while_it_is_held_and_marches_on_in_its_new_lane(controls):
    controls.battle.send("ogre", 15)
    [ogre] = controls.battle.units
    mouse(controls, pygame.MOUSEBUTTONDOWN, (1, 15))
    mouse(controls, pygame.MOUSEMOTION, (1, 65))
    play(controls.battle, 1)
    assert ogre.position == (0, 65)
    mouse(controls, pygame.MOUSEBUTTONUP, (1, 65))
    play(controls.battle, 1)
    assert isinstance(ogre.position, pygame.Vector2)
    assert ogre.position == (4, 65)


def test_units_cost_energy(controls):
    for _ in range(3):
        controls.battle.send("ogre", 15)
    assert len(controls.battle.units) == 2


def test_a_player_who_does_nothing_loses_and_can_start_again(controls):
    play(controls.battle, 80)
    assert controls.battle.loser == "left"
    assert not any(piece.actor.removed for piece in controls.battle.units)
    press(controls, pygame.K_r)
    assert controls.battle.bases["left"].health == BASE_HEALTH


def test_the_main_loop_runs_until_it_is_told_to_quit(monkeypatch):
    frames = [[pygame.Event(pygame.QUIT)], [], [pygame.Event(pygame.MOUSEBUTTONDOWN, pos=(300, 300), button=1)]]
    monkeypatch.setattr(pygame.event, "get", frames.pop)
    monkeypatch.setattr("sys.argv", ["lane_battle", "--seed", "3"])
    game.main()
    assert not frames


def test_the_game_uses_only_the_public_api():
    sources = [file.read_text(encoding="utf-8") for file in Path(game.__file__).parent.glob("*.py")]
    assert sources
    assert not [found for source in sources for found in re.findall(r"\w+(?<!self)\._\w+", source)]
