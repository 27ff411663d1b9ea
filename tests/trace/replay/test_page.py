import json
from pathlib import Path

import pytest

import treeai
from tests.tools.graphs.samples import BOSS
from treeai._trace.replay.page import write_page

FORMAT_1 = Path(__file__).with_name("format-1.rec")
HEALTHY, MOSTLY_RIGHT, EVEN = "5fd38d", "961c24", "572662"


@pytest.fixture
def hunt(viewer, tmp_path):
    """The page of the kept recording, which needs no assets. Frame n is at n seconds."""
    write_page(FORMAT_1, tmp_path / "hunt.html")
    return viewer.open(tmp_path / "hunt.html")


def test_keys_step_jump_and_play(hunt):
    for key, time in (("End", 5), ("ArrowLeft", 4), ("Home", 0), ("ArrowLeft", 0), ("ArrowRight", 1)):
        hunt.press(key)
        assert hunt.text("#time") == f"{time}.00 s"
    hunt.click("#forward")
    hunt.page.evaluate("document.activeElement.blur()")
    for _ in range(4):
        hunt.press("ArrowUp")
    assert (hunt.text("#time"), hunt.page.input_value("#speed")) == ("2.00 s", "16")
    hunt.press(" ")
    hunt.page.wait_for_selector('footer:has(#time:text("5.00 s")) #play[aria-pressed="false"]')


def test_marks_are_drawn_and_can_be_jumped_to(hunt):
    assert hunt.texts("#mark-names b") == ["3", "2", "1", "0"]
    assert hunt.pixels("#timeline", "c49bff") and hunt.pixels("#timeline", "4fd1c5")
    assert hunt.pixels("#timeline", "ff8a82") is None
    for row, direction, time in (("evaluations", 1, 2), ("transitions", 1, 4), ("evaluations", -1, 3)):
        hunt.click(f'[data-jump="{row}"][data-direction="{direction}"]')
        assert hunt.text("#time") == f"{time}.00 s"


def test_a_click_on_the_field_shows_that_actors_tree_and_changes(hunt):
    hunt.scrub(1)
    x, y = hunt.pixels("#field", HEALTHY)  # only the wolf has a health bar
    hunt.page.mouse.click(x, y + 10)
    assert hunt.settle().text("#actor .name") == "wolf"
    assert hunt.statuses("brain") == [
        ("reactive_selector", "running"),
        ("Flee", "refused"),
        ("sequence", "running"),
        ("set", "success"),
        ("subtree", "running"),
        ("wait", "running"),
    ]
    assert hunt.rows(".blackboard .changed") == [["steps", "1was 0"]]
    hunt.scrub(3)
    assert hunt.statuses("brain")[1:3] == [("Flee", "running"), ("sequence", "none")]
    assert (hunt.rows(".blackboard .changed"), hunt.rows(".properties .changed")) == ([], [["health", "40was 80"]])


def test_lanes_are_shaded_by_their_balance(hunt):
    (_, upper), (_, lower) = hunt.pixels("#field", MOSTLY_RIGHT), hunt.pixels("#field", EVEN)
    assert upper < lower


def test_a_click_says_why_a_unit_is_idle(hunt):
    assert hunt.pixels("#field", "ffb454") is None
    hunt.scrub(2)
    hunt.click('.idle [data-select="fido"]')
    assert (hunt.text(".why h3"), hunt.text(".why .stopped")) == ("Why is fido idle for chief?", "capacity")
    assert "wolf is full (1 of 1)" in hunt.text(".why .reason")
    assert "assets.yaml:" in hunt.text(".why .reason")
    hunt.select("rex")
    assert hunt.statuses("command") == [("KeepRunning", "running")]
    assert hunt.pixels("#field", "ffb454")  # the wolf's badge, now that it is full
    hunt.scrub(4)
    assert "closed" in hunt.text(".evaluation") and hunt.fact("order") == "none"


def test_a_link_opens_a_moment_and_an_actor_who_may_be_gone(hunt, tmp_path):
    hunt.page.goto("about:blank")
    hunt.open(tmp_path / "hunt.html", "#t=5&actor=fido")
    assert hunt.text("#time") == "5.00 s" and "not in the world" in hunt.text("#actor")


@pytest.mark.parametrize("text", ['</script><img src=x onerror="a:b"> \\ <!-- &amp; $data 日本語 שלום', "__proto__"])
def test_names_appear_as_typed(show, load, text):
    quoted = json.dumps(text, ensure_ascii=False)
    nodes = f"[{{name: {quoted}, log: {quoted}}}, {{name: {quoted}, KeepRunning: {{}}}}]"
    world = treeai.World(load(f"behavior_tree: t\nblackboard: {{word: {quoted}}}\nroot: {{sequence: {nodes}}}"))
    world.spawn(text, brain="t", team=text)
    world.shared[text] = text
    viewer = show(world, title=text)
    viewer.press("End")
    assert viewer.text("#title") == viewer.text("#actor .name") == text
    assert viewer.statuses("brain")[1:] == [(text, "success"), (text, "running")]
    assert viewer.rows(".shared tr") == [[text, f'"{text}"']]
    assert viewer.text('.history [data-kind="log"] span') == text
    assert viewer.page.locator("img").count() == 0


def test_each_call_of_a_subtree_has_its_own_statuses(show, load):
    world = treeai.World(
        load("""
        behavior_tree: t
        root: {selector: [{subtree: {tree: check, with: {ok: false}}}, {subtree: check}]}
        ---
        behavior_tree: check
        blackboard: {ok: true}
        root: {condition: ok}
        """)
    )
    world.spawn("a", brain="t")
    viewer = show(world)
    viewer.press("End")
    assert [status for _, status in viewer.statuses("brain")] == ["success", "failure", "failure", "success", "success"]


def test_an_error_is_marked_and_told(show, load):
    world = treeai.World(load("behavior_tree: t\nroot: {condition: self.luck > 0}"), on_error="fail")
    world.spawn("a", brain="t")
    viewer = show(world)
    assert viewer.pixels("#timeline", "ff8a82")
    viewer.click('[data-jump="errors"][data-direction="1"]')
    assert "has no property 'luck'" in viewer.text('.errors [data-kind="error"]')


def test_a_recording_of_nothing_opens(show, load):
    viewer = show(treeai.World(load("behavior_tree: t\nroot: Succeed")), ticks=0)
    assert (viewer.text("#census"), viewer.text("#notice")) == ("0 actors", "")


@pytest.mark.parametrize("engine", ["compiled", "py_trees"])
def test_exits_actions_and_a_states_settings_are_shown(show, load, engine):
    world = treeai.World(load(BOSS), engine=engine)
    world.spawn("ogre", brain="boss")
    world.tick(1)
    world.send("ogre", "Graze")
    page = show(world, ticks=3)
    page.scrub(1)
    assert page.statuses("brain")[0] == ("set", "success")
    assert page.texts(".brain .node i") == ["do ", "do ", "on exit "]
    assert page.texts(".brain .state .modifier") == ["history: true", "rescore: 2s", "margin: 0.25", "defer: [Taunt]"]
    assert "uninterruptible: true" in page.texts(".brain .node .modifier")
    page.scrub(3)
    assert page.statuses("brain")[2:6] == [
        ("WindUp", "success"),
        ("log", "success"),
        ("subtree", "running"),
        ("sequence", "running"),
    ]


@pytest.mark.parametrize("engine", ["compiled", "py_trees"])
def test_a_computed_subtree_shows_the_tree_that_it_called(show, load, engine):
    trees = """
behavior_tree: worker
blackboard: {job: dig}
root: {sequence: [{subtree: dig}, {subtree: =job, on_exit: {set: {job: haul}}}]}
---
behavior_tree: dig
root: {name: Dig, Succeed: , on_exit: {log: dug}}
---
behavior_tree: haul
root: {name: Haul, KeepRunning: }
"""
    world = treeai.World(load(trees), engine=engine)
    world.spawn("dwarf", brain="worker")
    page = show(world, ticks=2)
    dig = [("subtree", "success"), ("Dig", "success"), ("log", "success")]
    page.scrub(1)
    assert page.statuses("brain")[1:] == [*dig, *dig, ("set", "success")]
    page.scrub(2)
    assert page.statuses("brain")[1:] == [*dig, ("subtree", "running"), ("Haul", "running"), ("set", "none")]
