import ast
import csv
import gzip
import json
import os
import sys
from pathlib import Path

import pytest

if os.environ.get("CI"):
    import pygame
else:
    pygame = pytest.importorskip("pygame", reason="the game needs pygame-ce")

PROJECT = Path(__file__).parents[2] / "examples" / "rts"


@pytest.fixture(autouse=True)
def project(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.syspath_prepend(PROJECT)
    monkeypatch.chdir(PROJECT)
    yield
    pygame.quit()


@pytest.fixture
def window():
    from rts.window import Window
    from rts_ai import Match

    match = Match()
    with match.world:
        yield Window(match)


def mouse(window, kind, point, button=pygame.BUTTON_LEFT):
    pixel = tuple(map(round, window.view.to_screen(point)))
    pygame.event.post(pygame.Event(kind, pos=pixel, button=button))
    window.frame()


def select(window, corner, opposite_corner):
    mouse(window, pygame.MOUSEBUTTONDOWN, corner)
    mouse(window, pygame.MOUSEBUTTONUP, opposite_corner)


def right_click(window, point, shift=False):
    pygame.key.set_mods(pygame.KMOD_LSHIFT if shift else pygame.KMOD_NONE)
    mouse(window, pygame.MOUSEBUTTONDOWN, point, pygame.BUTTON_RIGHT)


def play(window, seconds):
    """Yields after each frame. Only the last is drawn."""
    for _ in range(seconds * 20):
        window.match.update(1 / 20)
        yield
    window.frame()


def test_the_game_does_not_import_treeai():
    nodes = [node for file in PROJECT.glob("rts/*.py") for node in ast.walk(ast.parse(file.read_bytes()))]
    imported = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"pygame"}


def test_a_box_selects_only_the_players_units_and_a_click_selects_one(window):
    select(window, (30, 18), (1, 1))
    assert [unit.faction for unit in window.selected] == ["blue"] * 6
    select(window, (3.5, 9.5), (3.5, 9.5))
    assert [unit.pos for unit in window.selected] == [(3.5, 9.5)]


def test_ordered_units_walk_round_the_walls(window):
    select(window, (1, 1), (10, 18))
    right_click(window, (20, 3))
    right_click(window, (8.5, 17.5))  # which replaces the first order
    terrain = window.match.battle.terrain
    for _ in play(window, 7):
        assert all(terrain.has_room(unit.pos, 0.3) for unit in window.selected)
    assert [unit.pos.distance_to((8.5, 17.5)) < 2 for unit in window.selected] == [True] * 6
    assert not any(unit.is_walking for unit in window.selected)


def test_a_click_with_shift_waits_its_turn_and_one_without_drops_those_that_wait(window):
    select(window, (3.5, 9.5), (3.5, 9.5))
    [unit] = window.selected
    right_click(window, (2, 2))
    right_click(window, (2, 17), shift=True)
    right_click(window, (2, 6))
    right_click(window, (5, 6), shift=True)
    path = [unit.pos for _ in play(window, 5)]
    assert min(point.distance_to((2, 6)) for point in path) < 0.5
    assert unit.pos.distance_to((5, 6)) < 0.5
    assert not unit.is_walking


def test_a_click_lets_the_swing_finish_and_then_holds_against_the_captain(window):
    world = window.match.world
    select(window, (3.5, 9.5), (3.5, 9.5))
    [archer] = window.selected
    victim = world.spawn(unit="soldier", body=window.match.battle.add("soldier", (1.5, 6), "red"))
    world.pause(victim)
    next(None for _ in play(window, 2) if archer.swing)
    swing = archer.swing
    right_click(window, (2, 2))
    right_click(window, (2, 17))
    list(play(window, 2))
    assert swing.progress >= 1
    assert archer.goal == (2, 17)
    assert world.actor_of(archer).order.priority == 1


def test_red_forms_a_wedge_that_points_at_the_camp(window):
    list(play(window, 6))
    red = sorted((unit.pos for unit in window.match.battle.units if unit.faction == "red"), key=lambda pos: pos.x)
    assert [(point.x - 23) / 1.2 for point in red] == pytest.approx([0, 1, 1, 2, 2, 3, 3], abs=0.45)
    assert [abs(point.y - 10) / 1.2 for point in red] == pytest.approx([0, 1, 1, 2, 2, 3, 3], abs=0.45)


def test_a_right_click_on_an_enemy_attacks_it_until_it_falls(window):
    world = window.match.world
    select(window, (1, 1), (10, 18))
    victim = next(actor for actor in world.actors if actor.team == "red" and actor.unit == "archer")
    right_click(window, victim.position)
    for _ in play(window, 30):
        if victim.removed:
            break
        assert all(world.actor_of(unit).order.target.actor is victim for unit in window.selected if unit.hp > 0)
    assert victim.removed
    assert victim.body not in window.match.battle.units


def test_a_selected_unit_is_drawn_with_a_ring_and_escape_quits(window):
    from rts.view import FLOOR, GREEN

    beside = tuple(map(round, window.view.to_screen((3.5, 9.5)) + pygame.Vector2(14, 0)))
    window.frame()
    assert window.view.screen.get_at(beside) == FLOOR
    select(window, (3.5, 9.5), (3.5, 9.5))
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_ESCAPE))
    window.run()
    assert window.view.screen.get_at(beside) == GREEN


@pytest.mark.parametrize(
    "name", ["round_the_wall", "no_way_in", "ambush", "battle", "muster", "assault", "the_rival_searches"]
)
def test_a_scenario_passes_without_a_warning(name, treeai_cli):
    result = treeai_cli("test", name)
    assert (result.exit_code, "warning" in result.output) == (0, False), result.output


@pytest.mark.slow
def test_a_sweep_gives_the_same_rows_with_one_job_and_with_two(treeai_cli, tmp_path):
    tables = []
    for jobs in (1, 2):
        file = tmp_path / f"{jobs}.csv"
        options = ["--vary", "game.tiles_per_frame=10,100", "--seeds", 2, "--jobs", jobs, "--output", file]
        assert treeai_cli("sweep", "battle", *options).exit_code == 0
        tables.append(list(csv.DictReader(file.read_text(encoding="utf-8").splitlines())))
    assert tables[0] == tables[1]
    assert len({row["length"] for row in tables[0]}) == 4


def test_the_study_runs_with_each_of_its_presets(treeai_cli):
    presets = "preset=plain,commit,replan,by_health"
    result = treeai_cli("sweep", "assault", "--seeds", 1, "--jobs", 1, "--vary", presets)
    assert (result.exit_code, "warning" in result.output) == (0, False), result.output


def test_a_recording_has_the_walls_and_the_path(treeai_cli, tmp_path):
    from rts.terrain import Terrain

    assert treeai_cli("run", "round_the_wall", "--record", tmp_path / "run.rec").exit_code == 0
    _, *frames = map(json.loads, gzip.decompress((tmp_path / "run.rec").read_bytes()).splitlines())
    [walls] = (frame["map"] for frame in frames if "map" in frame)
    assert [tuple(shape["points"][0]) for shape in walls] == Terrain("yard").walls
    path = next(frame["drawings"]["sam"] for frame in frames if "drawings" in frame)
    assert (path[0]["kind"], path[-1]["points"][1]) == ("line", [10.5, 2.5])
