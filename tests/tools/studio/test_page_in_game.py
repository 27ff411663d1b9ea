"""The page on a game that has its own loop."""

import signal
from pathlib import Path

import pytest

import treeai
from tests.tools.studio.client import wait_until
from tests.tools.studio.pages import complete, expect, expect_status, fact, row, select, time_shown, value, watch
from treeai._tools.studio.in_game import CROWD

RTS = Path(__file__).parents[3] / "examples" / "rts"


def test_the_example_rts_is_shown_as_it_would_be_without_the_studio(page, open_process, monkeypatch):
    pytest.importorskip("pygame", reason="the game needs pygame-ce")
    monkeypatch.syspath_prepend(RTS)
    from rts_ai import Match

    match = Match()
    world = match.world

    open_process(RTS / "play.py", "--studio")
    expect_status(page, "Running")
    expect(page.locator("#scenario")).to_be_hidden()
    page.click("[data-tab=Breakpoints]")
    page.click("#play")
    expect_status(page, "Paused")
    goal = time_shown(page) + 0.5
    complete(page, "an expression…", condition=f"time >= {goal}")
    page.keyboard.press("Space")
    expect_status(page, "At a breakpoint")
    page.keyboard.press("ArrowRight")
    expect_status(page, "Paused")
    page.wait_for_function(f"() => parseFloat(document.querySelector('#time').textContent) > {goal + 0.012}")

    with world:
        expect(watch(page, "round(time * 60)")).not_to_have_text("…")
        ticks = int(page.text_content(".watch td"))
        for _ in range(ticks):
            match.update(1 / 60)
        expect(page.locator("#time")).to_have_text(f"{world.time:.3f}".removesuffix("0") + " s")
        expect(page.locator("#census")).to_have_text(f"{len(world.actors)} actors")
        captain = world.actors[-1]
        select(page, captain.id)
        expect(fact(page, "state")).to_have_text(captain.brain.state)
        unit = next(actor for actor in world.actors if actor.team == "red" and actor.body)
        select(page, unit.id)
        shown = [float(part) for part in fact(page, "position").text_content().strip("()").split(",")]
        assert shown == pytest.approx(list(unit.body.pos), abs=0.02)

    page.get_by_role("button", name="Write health", exact=True).click()
    page.fill(".writing input", "7")
    page.keyboard.press("Enter")
    expect(fact(page, "health")).to_have_text("7")
    complete(page, "Give an order…", command="move", target="[23.5, 10.5]", priority="1")
    expect(fact(page, "order")).to_have_text("move → (23.5, 10.5)")


def test_in_a_crowd_it_says_where_the_selected_actor_was_not_traced(page, load, stack, loop):
    world = treeai.World(load("{behavior_tree: count, blackboard: {n: 0}, root: {set: {n: =n + 1}}}"))
    studio = stack.enter_context(treeai.Studio(world))
    for number in range(CROWD + 1):
        world.spawn(f"a{number}", brain="count", position=(number, 0))
    loop(lambda: studio.poll() and world.tick(0.01))
    page.goto(studio.url)
    page.click("#play")
    expect_status(page, "Paused")
    select(page, "a7")
    untraced = page.locator("#untraced")
    expect(untraced).to_contain_text("only the selected actor is traced, and a7 was not")
    expect(page.locator("#trees .row")).to_have_count(1)
    page.keyboard.press("ArrowRight")
    expect(row(page, "tree:count")).to_have_attribute("data-status", "success")
    expect(untraced).to_be_empty()
    expect(value(page, "n")).to_have_text(str(world.actor("a7").brain.blackboard["n"]))
    page.keyboard.press("Home")
    expect(untraced).to_contain_text("a7 was not")


def test_a_game_under_way_shows_no_spawns_and_keeps_its_running_rows_through_an_edit(page, load, write, stack, loop):
    text = """
        {behavior_tree: guard, root: {sequence: [{subtree: rest}, {wait: 1s}]}}
        ---
        {behavior_tree: rest, root: {wait: 9000s}}
        ---
        {command: hold, target: none, run: {selector: [{wait: 8000s}]}}
        ---
        {unit: grunt, commands: [hold]}
    """
    world = treeai.World(load(text))
    world.give_order(world.spawn("a", brain="guard", unit="grunt"), "hold")
    world.tick(20)
    studio = stack.enter_context(treeai.Studio(world))
    loop(lambda: studio.poll() and world.tick(0.01))
    page.goto(studio.url)
    running = page.locator('#trees .row[data-status="running"] b')
    expect(running).to_have_text(["sequence", "subtree", "wait", "selector", "wait"])
    expect(page.locator("#overview .body")).to_have_text("Nothing has happened yet.")
    page.click("#play")
    expect_status(page, "Paused")
    write(text.replace("{wait: 1s}", "{wait: 1s}, KeepRunning").replace("8000s}", "8000s}, {wait: 7s}"))
    expect(page.locator("#trees .brain")).to_contain_text("KeepRunning")
    expect(page.locator("#trees .command")).to_contain_text("7s")
    expect(running).to_have_text(["sequence", "subtree", "wait", "selector", "wait"])


def test_a_game_whose_whole_process_is_held_is_said_not_to_answer(page, write, open_process):
    if not hasattr(signal, "SIGSTOP"):
        pytest.skip("a process cannot be held here")
    write("{behavior_tree: idle, root: KeepRunning}")
    game = """
        import time, treeai
        world = treeai.World(treeai.load("assets.yaml"))
        world.spawn("a", brain="idle")
        with treeai.Studio(world) as studio:
            while not time.sleep(0.02):
                studio.poll() and world.tick(0.02)
    """
    page.clock.install()
    process = open_process(write(game, "game.py"))
    expect_status(page, "Running")
    process.send_signal(signal.SIGSTOP)
    wait_until(
        lambda: page.text_content("#status") == "The game does not answer", lambda: page.clock.fast_forward(6000)
    )
    process.send_signal(signal.SIGCONT)
    expect_status(page, "Running")
