"""The editor as a designer uses it: in a browser, from `treeai init --empty`, and never typing YAML."""

import subprocess
import sys
import textwrap

import pytest

import treeai
from tests.tools.studio.editor.designer import Designer

GUARD = """\
behavior_tree: guard
blackboard: {alert: false}
root:
  selector:
    # Run when hurt.
    - name: Flee
      sequence:
        - condition: alert
        - MoveTo: {to: [0, 0]}
    - wait: 2s  # and look around
    - set: {alert: true}
"""


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    command = [sys.executable, "-m", "treeai"]
    subprocess.run([*command, "init", "--empty", "."], cwd=folder, check=True, capture_output=True)
    with subprocess.Popen(
        [*command, "studio", "--no-browser"], cwd=folder, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield folder, server.stdout.readline().strip()
        finally:
            server.terminate()


@pytest.fixture
def tab(browser, studio):
    """Opens a tab on the project, with these files and no other assets. The test fails if a page throws."""
    folder, url = studio
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    context.set_default_timeout(10_000)
    faults = []
    for file in folder.glob("*/*.yaml"):
        if not file.name.startswith("my_"):
            file.unlink()

    def tab(guard=None):
        designer = Designer(context.new_page(), folder)
        designer.page.on("pageerror", lambda error: faults.append(error.message))
        if guard:
            designer.write("trees/guard.yaml", guard)
        designer.page.goto(url)
        designer.page.click("#show-edit")
        designer.page.wait_for_selector(".edit-file:text('guard.yaml')" if guard else ".edit-empty")
        designer.settle()
        return designer

    yield tab
    context.close()
    assert faults == []


def same(text, expected):
    assert text == textwrap.dedent(expected), text


def test_every_kind_of_asset_is_built_from_an_empty_project(tab):
    you = tab()

    you.create("behavior_tree", "guard")
    you.add_key("blackboard", "foe", "")
    you.add("reactive sel")
    you.add("sequence")
    you.fill(name="Fight")
    you.add("FindNearest", "foe")
    you.fill(team="other")
    you.add("Attack", "=foe")
    you.select("Fight")
    you.add("MoveTo", "20, 0", key="Shift+A")
    you.add("wait", "1s, 3s")
    same(
        you.read("trees/guard.yaml"),
        """\
        behavior_tree: guard
        blackboard: {foe: null}
        root:
          reactive_selector:
            - name: Fight
              sequence:
                - FindNearest: {into: foe, team: other}
                - Attack: {target: =foe}
            - MoveTo: {to: [20, 0]}
            - wait: [1s, 3s]
        """,
    )

    you.create("command", "melee")
    you.fill(target="actor", score="-distance(unit, target)")
    you.add("sequence")
    you.fill(repeat="forever")
    you.add("MoveTo", "=target")
    you.fill(within="=unit.range")
    you.add("Attack", "=target")
    same(
        you.read("plans/melee.yaml"),
        """\
        command: melee
        target: actor
        score: -distance(unit, target)
        run:
          repeat: forever
          sequence:
            - MoveTo: {to: =target, within: =unit.range}
            - Attack: {target: =target}
        """,
    )

    you.create("unit", "swordsman")
    you.fill(tags="Role.Fighter, Role.Melee")
    for key, value in {"health": "100", "range": "1.5", "speed": "4", "damage": "10"}.items():
        you.add_key("properties", key, value)
    you.add_key("intents", "Intent.Engage", "melee")
    same(
        you.read("plans/swordsman.yaml"),
        """\
        unit: swordsman
        tags: [Role.Fighter, Role.Melee]
        properties: {health: 100, range: 1.5, speed: 4, damage: 10}
        intents: {Intent.Engage: melee}
        """,
    )

    you.create("capacity_policy", "pairs")
    you.fill(max_assignees_per_target="2")
    you.add("rule", "4")
    you.fill(if_="target.health > 200")
    same(
        you.read("plans/pairs.yaml"),
        """\
        capacity_policy: pairs
        max_assignees_per_target: 2
        rules:
          - if: target.health > 200
            capacity: 4
        """,
    )

    you.create("plan", "attack")
    you.add("batch", "Intent.Engage")
    you.fill(name="Engage")
    you.add_by_button("allocator", "Greedy")
    you.select("Engage")
    you.add("Tags")
    you.fill(any="Role.Fighter")
    same(
        you.read("plans/attack.yaml"),
        """\
        plan: attack
        batches:
          - name: Engage
            intent: Intent.Engage
            assignee_filters:
              - Tags:
                  any: [Role.Fighter]
            allocator: GreedyWithCapacity
        """,
    )

    you.create("state_tree", "squad")
    you.add("state", "Idle")
    you.press("Shift+A")
    you.type("Combat")
    you.add("RunTactical", "attack")
    you.add_by_button("assignee source", "SquadMembers")
    you.press("ArrowUp")
    you.add_by_button("target source", "Actors")
    you.fill(team="other")
    you.select("Idle")
    you.add("KeepRunning")
    you.select("Idle")
    you.add("transition", "Combat")
    you.fill(after="1s")
    same(
        you.read("trees/squad.yaml"),
        """\
        state_tree: squad
        states:
          - name: Idle
            tasks:
              - KeepRunning
            transitions:
              - after: 1s
                to: Combat
          - name: Combat
            tasks:
              - RunTacticalAssignmentPlan:
                  plan: attack
                  assignee_sources: [SquadMembers]
                  target_sources:
                    - Actors:
                        team: other
        """,
    )

    you.create("scenario", "duel")
    you.fill(duration="5", policy="pairs")
    you.add("actor", "banner")
    you.fill(brain="squad", team="blue", squad="alpha")
    for name, team, position in (("hero", "blue", "0, 0"), ("foe", "red", "4, 0")):
        you.press("Shift+A")
        you.type(name)
        you.fill(position=position, unit="swordsman", team=team, **({"squad": "alpha"} if team == "blue" else {}))
    you.press("Home")
    you.add("expectation")
    you.fill(by="3")
    you.add_key("orders", "hero", "melee, foe")
    same(
        you.read("scenarios/duel.yaml"),
        """\
        scenario: duel
        duration: 5
        policy: pairs
        actors:
          - id: banner
            brain: squad
            team: blue
            squad: alpha
          - id: hero
            position: [0, 0]
            unit: swordsman
            team: blue
            squad: alpha
          - id: foe
            position: [4, 0]
            unit: swordsman
            team: red
        expect:
          - by: 3
            orders: {hero: [melee, foe]}
        """,
    )

    assert you.page.locator(".edit-count").count() == 0
    tested = subprocess.run([sys.executable, "-m", "treeai", "test"], cwd=you.folder, capture_output=True, text=True)
    assert tested.returncode == 0, tested.stdout + tested.stderr
    assert "1 passed" in tested.stdout


def test_rows_are_rearranged_by_keyboard_and_undone_to_the_same_bytes(tab):
    you = tab(GUARD)
    you.select("wait")
    you.press("Alt+ArrowRight", "Alt+ArrowUp")
    assert "        - wait: 2s  # and look around\n        - MoveTo" in you.read("trees/guard.yaml")
    you.add("race", key="w")
    you.press("Control+x", "End", "Control+v")
    you.page.wait_for_selector(".edit-row[aria-current]:has-text('race')")
    you.add("parallel", key="r")
    you.select("Flee")
    you.add("flee", key="e")
    you.page.wait_for_selector("dialog", state="detached")
    you.select("alert: true")
    you.press("Control+d", "Delete")
    done = you.read("trees/guard.yaml")
    same(
        done,
        """\
        behavior_tree: guard
        blackboard: {alert: false}
        root:
          selector:
            # Run when hurt.
            - subtree:
                tree: flee
                link: {alert: alert}
            - set: {alert: true}
            - parallel:
                - wait: 2s  # and look around
        ---
        behavior_tree: flee
        blackboard:
          alert: false
        root:
          name: Flee
          sequence:
            - condition: alert
            - MoveTo: {to: [0, 0]}
        """,
    )
    you.press(*["Control+z"] * 9)
    assert you.read("trees/guard.yaml") == GUARD
    assert you.page.is_disabled(".edit-tools button:text-is('Undo')")
    you.press(*["Control+y"] * 9)
    assert you.read("trees/guard.yaml") == done


def test_what_is_typed_before_the_palette_opens_is_its_search(tab):
    you = tab(GUARD)
    you.select("wait")
    press = "key => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}))"
    you.page.evaluate(f"() => [...'arace'].forEach({press})")
    you.page.wait_for_selector(".edit-choices li:first-child b:text-is('race')")
    you.press("Enter")
    assert you.read("trees/guard.yaml") == GUARD.replace("    - set", "    - race\n    - set")


def test_a_row_is_dragged_and_the_graph_follows_and_selects(tab):
    you = tab(GUARD)
    you.row("wait").drag_to(you.row("condition"), target_position={"x": 120, "y": 2})
    you.page.wait_for_selector(".edit-row[aria-current]:has-text('wait')")
    assert "      sequence:\n        - wait: 2s  # and look around\n" in you.read("trees/guard.yaml")
    name = '<img src=x onerror="throw 1">&amp;'
    you.fill(name=name)
    assert name in you.page.text_content(".edit-picture .is-selected")
    assert name in you.selected
    assert you.page.locator(".editor img").count() == 0
    you.click(".edit-picture text:text-is('MoveTo')")
    assert you.selected.startswith("MoveTo")


def test_a_name_is_completed_an_error_shows_in_place_and_a_rename_reaches_every_use(tab):
    you = tab(GUARD)
    you.select("condition")
    you.box("condition").fill("not alrt")
    you.press("Enter")
    assert "Did you mean 'alert'?" in you.page.text_content(".edit-field:has([aria-label=condition])")
    assert you.row("condition").get_attribute("data-status") == "error"
    you.box("condition").fill("not ale")
    you.page.wait_for_selector(".edit-suggestions li:has-text('alert')")
    you.press("ArrowDown", "Enter", "Enter", "Home")
    you.box("The key alert").fill("alarm")
    you.press("Enter")
    assert you.read("trees/guard.yaml") == GUARD.replace("alert", "alarm").replace("n: alarm", "n: not alarm")


def test_a_change_from_elsewhere_shows_and_costs_nobody_their_work(tab):
    you = tab(GUARD)
    other = tab(GUARD)
    you.select("wait")
    you.box("duration").fill("5s")
    other.select("Flee")
    other.add("Fail", key="Shift+A")
    you.page.wait_for_selector(".edit-row:has-text('Fail')")
    assert you.selected.startswith("wait")
    you.press("Enter")
    both = GUARD.replace("    - wait: 2s", "    - Fail\n    - wait: 5s")
    assert you.read("trees/guard.yaml") == both

    you.box("duration").fill("6s")
    you.write("trees/guard.yaml", both.replace("5s", "9s"))
    you.page.wait_for_selector("""text=Someone has changed this to "9s\"""")
    assert you.box("duration").input_value() == "6s"
    you.select("Fail")
    assert you.page.text_content(".edit-message code") == "6s"
    you.press("Control+z")
    assert "has changed since" in you.page.text_content(".edit-message")
    assert you.read("trees/guard.yaml") == both.replace("5s", "9s")


def test_a_read_only_file_keeps_what_was_typed_and_a_broken_one_says_why(tab):
    you = tab(GUARD)
    file = you.folder / "trees/guard.yaml"
    you.select("wait")
    file.chmod(0o444)
    you.fill(duration="5s")
    assert "guard.yaml is read-only" in you.page.text_content(".edit-form")
    file.chmod(0o644)
    you.press("Enter")
    assert you.read("trees/guard.yaml") == GUARD.replace("2s", "5s")

    you.write("trees/guard.yaml", GUARD.replace("[0, 0]}", "[0, 0"))
    you.page.wait_for_selector(".edit-notices:has-text('Line 9')")
    you.write("trees/guard.yaml", GUARD)
    you.page.wait_for_selector(".edit-row:has-text('2s')")
    assert you.page.text_content(".edit-notices") == ""
    assert treeai.load_project(you.folder).names("behavior_tree") == ["guard"]
