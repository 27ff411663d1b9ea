"""The released battles' pages, checked against a second run of each that was not recorded."""

import json
import re
import sys
from pathlib import Path

import pytest

import treeai
from treeai._assets.assets import library_of
from treeai._scenarios.play import Play
from treeai._trace.replay import chunks
from treeai._trace.replay.page import write_page
from treeai._world.inspection import scopes

RELEASE = Path(__file__).parents[2] / "releases/609c589"
PROJECT = RELEASE / "project"


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def start(name):
    assets = treeai.load_project(PROJECT)
    return Play(library_of(assets).find("scenario", name), assets)


@pytest.fixture
def page_of(viewer, tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "_CHANGES", 0)  # many chunks, as in a long game

    def page_of(name):
        play = start(name)
        with treeai.Recorder(play.world, tmp_path / "run.rec", title=name):
            list(play.ticks())
        write_page(tmp_path / "run.rec", tmp_path / "run.html")
        viewer.open(tmp_path / "run.html")
        assert viewer.text("#title") == name and viewer.page.locator("script.chunk").count() > 2
        return viewer

    return page_of


def moments(name, viewer, every):
    """Scrubs the page along with the run, and gives the world at each stop."""
    play = start(name)
    for frame, time in enumerate(play.ticks()):
        if frame % every == every - 1:
            viewer.scrub(frame)
            assert viewer.text("#time") == f"{time:.2f} s"
            assert viewer.text("#census") == f"{len(play.world.actors)} actors"
            yield play.world


def holders(world, target):
    assignments = (item for session in world.tactics.sessions for item in session.assignments.items())
    return {unit.id for unit, order in assignments if order.target and order.target.actor is target}


def world_at(name, time):
    play = start(name)
    next(now for now in play.ticks() if now >= time)
    return play.world


def check_unit(viewer, unit):
    viewer.select(unit.id)
    assert float(viewer.fact("health")) == pytest.approx(unit.health, abs=0.01)
    assert [float(n) for n in viewer.fact("position")[1:-1].split(",")] == pytest.approx(unit.position, abs=0.011)


@pytest.mark.parametrize("name", ["squad_skirmish", "lane_battle"])
def test_recording_does_not_change_the_run(name, tmp_path):
    def course(play):
        states = [[(a.id, a.position, a.properties, str(a.order)) for a in play.world.actors] for _ in play.ticks()]
        return states, play.world.random.getstate()

    recorded = start(name)
    with treeai.Recorder(recorded.world, tmp_path / "run.rec"):
        assert course(recorded) == course(start(name))


def test_the_skirmish_page_shows_the_run(page_of):
    viewer, stops = page_of("squad_skirmish"), 0
    for world in moments("squad_skirmish", viewer, every=31):
        session, banner = world.tactics.session("alpha"), world.actor("alpha")
        evaluation = session.evaluation.to_dict()
        viewer.select("alpha")
        assert viewer.fact("state") == banner.brain.state
        assert viewer.texts('.state[data-status="active"] b') == ["squad", banner.brain.state]
        assert viewer.texts(".blackboard .value") == [str(value) for value in banner.brain.blackboard.values()]
        assert [row[:2] for row in viewer.rows(".records [data-unit]")] == [
            [record["unit"], record["kind"]] for record in evaluation["records"]
        ]
        funnels = [
            (b["units_before"], b["units_after"], b["units_resolved"], b["units_with_candidates"], len(b["picks"]))
            for b in evaluation["batches"]
            if b["units_before"]
        ]
        assert viewer.texts(".funnel b") == [str(count) for funnel in funnels for count in funnel]
        for target, _, used in viewer.rows(".claims tbody tr"):
            if actor := next((actor for actor in world.actors if actor.id == target), None):
                assert used.startswith(f"{world.tactics.claims(actor)}/")
                assert set(viewer.texts(f'.claims [data-target="{target}"] td + td button')) == holders(world, actor)
        for unit, order in list(session.assignments.items())[:1]:
            if unit.order is order and order.target and order.target.actor:
                check_unit(viewer, unit)
                assert viewer.fact("order") == f"{order.command.name} → {order.target}"
                viewer.select(order.target.id)
                assert viewer.fact("claimed").startswith(f"by {world.tactics.claims(order.target)} of")
                stops += 1
    assert stops >= 3


def test_the_lane_page_shows_the_run(page_of):
    viewer, stops = page_of("lane_battle"), 0
    for world in moments("lane_battle", viewer, every=61):
        assert [list(column) for column in zip(*viewer.rows(".lanes tr"), strict=True)][1:] == [
            [
                str(lane.index),
                *(f"{figure:g}" for figure in (lane.left_count, lane.left_power, lane.right_count, lane.right_power)),
                f"{lane.power_balance + 1e-12:.2f}",
            ]
            for lane in world.lanes
        ]
        check_unit(viewer, next(actor for actor in world.actors if actor.unit))
        stops += 1
    assert stops >= 3


def test_the_players_line_is_green_and_the_ais_is_blue(page_of):
    viewer = page_of("lane_battle")
    (green_x, green_y), (blue_x, blue_y) = (viewer.pixels("#field", colour) for colour in ("2fd673", "2f8bff"))
    assert green_x < blue_x
    for x, y, id in ((green_x, green_y, "player"), (blue_x, blue_y, "ai")):
        viewer.page.mouse.click(x, y - 180)
        assert viewer.settle().text("#actor .name") == id


@pytest.mark.parametrize("is_old", [False, True])
def test_the_skirmish_page_agrees_with_explain_and_the_ledger(page_of, viewer, treeai_cli, tmp_path, is_old):
    recording = RELEASE / "squad_skirmish/run.rec" if is_old else tmp_path / "run.rec"
    if is_old:
        write_page(recording, tmp_path / "run.html")
    else:
        page_of("squad_skirmish").page.goto("about:blank")
    viewer.open(tmp_path / "run.html", "#t=7.25&actor=a_sword1")
    told = treeai_cli("explain", recording, "--at", "7.25", "--unit", "a_sword1").stdout
    assert "ended at 7s" in viewer.text(".verdict .reason")
    assert viewer.texts(".verdict p") == [line.strip() for line in told.splitlines()]
    assert viewer.fact("order") == "none"
    assert "since ended" in viewer.text('.records [data-unit="a_sword1"] + tr')
    assert "a_sword1 (order ended)" in viewer.text(".claims tr:has([data-select=a_sword1]) td + td:has(.note)")

    viewer.scrub(36 * 4)
    viewer.select("boss")
    world = world_at("squad_skirmish", 36)
    boss = world.actor("boss")
    assert viewer.texts(".why:not(.decisions) h3") == ["boss has 4 of 4 slots taken"]
    assert set(viewer.texts(".holders li > :first-child")) == holders(world, boss)
    assert viewer.fact("claimed") == "by 4 of 4"
    assert viewer.page.locator("#lacks").count() == is_old
    if is_old:
        viewer.click("#lacks summary")
        assert "the keys of subtrees, loops and commands" in viewer.texts("#lacks li")
    else:
        victim = dict(scopes(boss.brain.run.runner))["tree:boss/subtree"]["victim"]
        assert viewer.rows(".scope tr")[0][0] == "victim" and viewer.texts(".key") == [f"victim = {victim.id}"]


@pytest.mark.parametrize(("strategy", "measure"), [("power_balance", "power"), ("unit_count", "units")])
def test_the_lane_page_says_why_the_ai_chose_a_lane(viewer, treeai_cli, tmp_path, monkeypatch, strategy, measure):
    monkeypatch.chdir(PROJECT)
    files = ("--record", tmp_path / "run.rec", "--report", tmp_path / "run.html")
    ran = treeai_cli("run", "lane_battle", "--set", f"strategy={strategy}", *files)
    assert ran.exit_code == 0, ran.output
    viewer.open(tmp_path / "run.html", "#t=22.75&actor=ai")
    [sentence] = viewer.texts(".decisions .sentence")
    told = json.loads(treeai_cli("explain", tmp_path / "run.rec", "--at", 22.75, "--actor", "ai", "--json").stdout)
    assert [sentence] == [answer["text"] for answer in told["decisions"]] == viewer.texts(".remark")

    lane = int(viewer.text(".blackboard tr:last-child .value"))
    assert lane == 6 or strategy != "power_balance"
    assert sentence.startswith(f"The strategy {strategy} chose lane {lane}, with a threshold of 35%")
    viewer.press("ArrowLeft")
    before = {name: list(map(float, cells)) for name, *cells in viewer.rows(".lanes tbody tr")}
    foes, own = before[f"left {measure}"], before[f"right {measure}"]
    shares = [ours / (ours + theirs) if ours + theirs else 0.5 for ours, theirs in zip(own, foes, strict=True)]
    groups = (group.split("%") for group in sentence.partition(f"share of the {measure} was ")[2].split("; "))
    listed = {int(index): int(share) for share, lanes in groups for index in re.findall(r"\d+", lanes)}
    assert listed == {index: round(100 * share) for index, share in enumerate(shares)}

    viewer.scrub(23 * 4)
    assert viewer.texts(".decisions :is(h3, .sentence)") == ["Last asked at 22.75 s", sentence]
    assert f"22.75 schose lane {lane} for a spawn, by {strategy}" in viewer.texts('ol.log [data-kind="spawned"]')
    assert viewer.pixels("#timeline", "8cc4ff") is not None
    for time in ("22.75 s", "19.50 s", "16.25 s"):
        viewer.click('[data-jump="spawn choices"][data-direction="-1"]')
        assert (viewer.text("#time"), viewer.text(".decisions h3")) == (time, "In its latest tick")
