"""Debugging a scenario on the page. What it shows is checked against the world that the server plays."""

import re

import pytest

from tests.tools.studio.pages import (
    answer,
    complete,
    expect,
    expect_status,
    expect_time,
    fact,
    row,
    select,
    value,
    watch,
)

GUARDS = """
state_tree: guard
blackboard: {steps: 0, limit: 3, heard: 0}
shared: {alarms: 0}
states:
  - name: Patrol
    tasks:
      - {name: Round, subtree: {tree: round, link: {steps: steps}}}
    transitions:
      - {if: steps >= limit, to: Rest}
  - name: Rest
    transitions:
      - {event: Noise, to: Alert, do: {set: {heard: =event.payload.loudness}}}
  - name: Alert
---
behavior_tree: round
blackboard: {steps: 0, stride: 1}
root:
  repeat: forever
  sequence:
    - {name: Count, set: {steps: =steps + stride}}
    - {name: Check, condition: steps > 0}
---
{command: go, target: location}
---
{command: hold, target: none}
---
{unit: walker, commands: [go, hold]}
---
scenario: watch
step: 1
duration: 700
actors:
  - {id: ann, brain: guard, position: [0, 0], properties: {health: 10}}
  - {id: bob, brain: guard, position: [5, 0], properties: {health: 20}, blackboard: {limit: 6}}
  - {id: sam, unit: walker, position: [2, 4]}
timeline:
  - {at: 8, actor: sam, order: {command: hold}}
  - {at: 9, actor: sam, order: {command: go, target: [1, 1]}}
---
scenario: alone
seed: 5
step: 1
duration: 2
actors: [{id: eve, brain: guard}]
"""
TO_REST = "tree:guard[Patrol]#1"
COUNT = '#trees .row:has(b:text-is("Count"))'


@pytest.fixture
def player(page, write, open_studio):
    player = open_studio(write(GUARDS), "watch")
    expect(page.locator("#summary .name")).to_have_text("ann")
    return player


def step(page, to):
    page.keyboard.press("ArrowRight")
    expect_time(page, to)


def run_to_hit(page, time):
    page.select_option("#speed", "16")
    page.click("#play")
    expect(page.locator(".banner.hit h3")).to_have_text(f"Stopped at a breakpoint, at {time:.2f} s")
    expect_time(page, time)


def test_one_set_of_controls_steps_the_world_and_goes_back_through_its_past(page, player):
    world = player.play.world
    seen = [world.actor("ann").brain.blackboard["steps"]]
    for time in (1, 2):
        step(page, time)
        seen.append(world.actor("ann").brain.blackboard["steps"])
        expect(value(page, "steps").first).to_have_text(str(seen[-1]))
    assert (world.time, len(set(seen))) == (2, 3)

    page.keyboard.press("Home")
    expect(page.locator(".banner.past")).to_contain_text("2.00 s ago")
    expect(value(page, "steps").first).to_have_text(str(seen[0]))
    expect(page.locator("#values .write")).to_have_count(0)
    step(page, 1)
    page.click("#to-now")
    expect_time(page, 2)
    assert world.time == 2

    page.select_option("#speed", "16")
    page.click("#play")
    expect(fact(page, "state")).to_have_text("Rest")
    page.fill("#scrub", "1")
    expect_status(page, "Paused")
    expect_time(page, 1)
    page.keyboard.press("End")
    expect_time(page, world.time)
    assert world.actor("ann").brain.state == "Rest"


def test_the_start_of_a_long_run_is_fetched_again_after_a_reload(page, player):
    player.set_speed(1000)
    page.keyboard.press("Space")
    expect_status(page, "Ended")
    page.reload()
    expect_time(page, 700)
    page.fill("#scrub", "1")
    expect(fact(page, "state")).to_have_text("Patrol")


def test_a_breakpoint_from_the_gutter_stops_each_actor_and_shows_its_row_and_reason(page, player):
    world = player.play.world
    row(page, TO_REST).locator(".stop").click()
    expect(row(page, TO_REST).locator(".stop")).to_have_attribute("data-stop", "always")
    run_to_hit(page, 3)
    assert (world.time, world.actor("ann").brain.state, world.actor("bob").brain.state) == (3, "Rest", "Patrol")

    page.reload()
    expect(page.locator(".banner.hit li")).to_have_text(["ann: the transition from Patrol to Rest fired"])
    run_to_hit(page, 6)
    expect(page.locator("#summary .name")).to_have_text("bob")
    expect(row(page, TO_REST)).to_have_attribute("aria-current", "true")
    expect(page.locator("#why .why").first).to_contain_text("Rest")
    expect(page.locator("#why")).to_contain_text("steps >= limit")
    page.click("[data-tab=Breakpoints]")
    expect(page.locator(".breakpoint .hits")).to_have_text("2 hits")
    page.keyboard.press("b")
    expect(page.locator(".breakpoint")).to_have_count(0)


def test_a_breakpoint_in_a_subtree_can_be_for_one_actor_with_a_condition(page, player):
    select(page, "bob")
    page.click(f"{COUNT} .label")
    page.click("[data-do=breakIf]")
    answer(page, kind="success", actor="bob", condition="steps ==")
    expect(page.locator("dialog .refusal")).not_to_be_empty()
    answer(page, condition="steps == 2 or steps == 5")
    expect(page.locator(".breakpoint")).to_contain_text("Count succeeds in round for bob if steps == 2")
    select(page, "ann")
    expect(page.locator(f"{COUNT} .stop")).to_have_attribute("data-stop", "off")
    run_to_hit(page, 1)
    expect(page.locator(".banner.hit li")).to_have_text([re.compile("^bob: ")])
    expect(page.locator(COUNT)).to_have_attribute("aria-current", "true")
    assert player.play.world.actor("bob").brain.blackboard["steps"] == 2

    page.click("[data-do=enableBreakpoint]")
    complete(page, "an order…", command="go")
    complete(page, "an expression…", condition="self.mana > 1")
    run_to_hit(page, 9)
    expect(fact(page, "order")).to_contain_text("go")
    assert player.play.world.actor("sam").order.command.name == "go"
    expect(page.locator(".breakpoint .refusal")).to_contain_text("no property 'mana'")


def test_each_actor_has_its_own_breakpoints_on_a_row(page, player):
    for id in ("ann", "bob"):
        select(page, id)
        page.click(f"{COUNT} .label")
        complete(page, "if…", actor=id)
    lines = page.locator(".breakpoint .what")
    expect(lines).to_have_text([f"Count is entered in round for {id}" for id in ("ann", "bob")])
    page.click(f"{COUNT} .stop")
    expect(lines).to_have_text(["Count is entered in round for ann"])


def test_the_selected_row_follows_an_edit_and_a_breakpoint_says_that_its_actor_is_gone(page, player, write):
    row(page, TO_REST).locator(".label").click()
    complete(page, "if…", actor="ann")
    edited = GUARDS.replace("      - {if: steps", "      - {event: Noise, to: Alert}\n      - {if: steps")
    write(edited)
    expect(row(page, "tree:guard[Patrol]#2")).to_have_attribute("aria-current", "true")
    write(edited.replace("id: ann", "id: anne, squad: new"))
    expect(page.locator(".breakpoint")).to_contain_text("No actor of this run has had that id")


def test_watches_follow_the_world_and_the_selection_and_outlast_a_reload(page, player):
    values = watch(page, "steps * 10", "self.health", "stpes")
    expect(values).to_have_text(["10", "10", re.compile("did you mean 'steps'", re.IGNORECASE)])
    page.click(".watch tr:last-child .remove")
    step(page, 1)
    select(page, "bob")
    expect(values).to_have_text(["20", "20"])
    page.reload()
    page.click("[data-tab=Watch]")
    expect(values).to_have_text(["20", "20"])
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".watch .note")).to_have_text("These are the values now, at 1.00 s.")


def write_in_place(page, key, text):
    page.get_by_role("button", name=f"Write {key}", exact=True).first.click()
    expect(page.locator(".writing input")).to_be_focused()
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


def test_a_paused_world_takes_values_events_and_orders(page, player):
    world = player.play.world
    ann = world.actor("ann")
    for key, text, shown in [("stride", "2 + 3", "5"), ("health", "self.health / 4", "2.5"), ("alarms", "7", "7")]:
        write_in_place(page, key, text)
        expect(value(page, key)).to_have_text(shown)
    assert (ann.properties["health"], world.shared["alarms"]) == (2.5, 7)
    write_in_place(page, "limit", "1 +")
    expect(page.locator(".writing .refusal")).to_be_visible()
    page.keyboard.press("Escape")
    expect(value(page, "limit")).to_have_text("3")

    step(page, 1)
    step(page, 2)
    assert (ann.brain.blackboard["steps"], ann.brain.state) == (6, "Rest")
    complete(page, "Send an event…", event="Noise", payload="loudness: steps * 2")
    step(page, 3)
    expect(fact(page, "state")).to_have_text("Alert")
    assert ann.brain.blackboard["heard"] == 12
    write_in_place(page, "heard", "bob")
    expect(value(page, "heard")).to_have_text("bob")
    assert ann.brain.blackboard["heard"] is world.actor("bob")
    complete(page, "Write…", key="self.position", value="[3, 1]")
    expect(fact(page, "position")).to_have_text("(3, 1)")

    select(page, "sam")
    complete(page, "Give an order…", command="go", target="[7, 8]")
    expect(fact(page, "order")).to_have_text("go → (7, 8)")
    assert tuple(world.actor("sam").order.target.position)[:2] == (7, 8)


def test_a_scenario_is_picked_seeded_and_played_again(page, player):
    page.select_option("#scenario", "alone")
    expect(page.locator("#summary .name")).to_have_text("eve")
    expect(page.locator("#seed")).to_have_value("5")
    page.keyboard.press("Shift+ArrowRight")
    expect(page.locator(".banner.ended")).to_be_visible()
    page.fill("#seed", "42")
    page.keyboard.press("Enter")
    expect_time(page, 0)
    assert (player.play.scenario.name, player.play.seed) == ("alone", 42)
    expect_status(page, "Paused")
    step(page, 1)
    page.keyboard.press("r")
    expect_time(page, 0)
    assert player.play.seed == 42


def test_a_stop_outlasts_an_edit_and_a_breakpoint_that_lost_its_node_says_so(page, player, write):
    page.click(f"{COUNT} .stop")
    step(page, 1)
    expect_status(page, "At a breakpoint")
    expect(page.locator(COUNT)).to_have_attribute("aria-current", "true")
    write(GUARDS.replace("name: Count", "name: Tally"))
    expect(page.locator(".banner.hit li").first).to_have_text("ann: Tally was entered")
    expect_time(page, 1)
    expect(page.locator("#trees [aria-current] .stop")).to_have_attribute("aria-label", "Breakpoint on Tally")
    expect(page.locator(".breakpoint .what")).to_have_text("Tally is entered in round")
    write(GUARDS.replace("- {name: Count, set: {steps: =steps + stride}}", ""))
    expect(page.locator(".breakpoint .what")).to_have_text("Tally is entered in round")
    expect(page.locator(".breakpoint .refusal")).to_have_text("This node no longer exists.")


def test_the_editor_and_the_debugger_keep_their_state_and_their_keys_apart(page, player):
    step(page, 1)
    row(page, TO_REST).locator(".label").click()
    row(page, TO_REST).locator(".to-editor").click()
    expect(page.locator("#edit-pane .row[aria-current]")).to_contain_text("Rest")
    expect(page.locator("#field")).to_be_hidden()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Alt+1")
    expect(row(page, TO_REST)).to_have_attribute("aria-current", "true")
    page.click("[data-do=breakOn]")
    expect(page.locator(".breakpoint")).to_have_count(1)  # so any earlier request has been answered too
    assert player.play.world.time == 1


def test_names_stay_text(page, write, open_studio):
    name = "<img src=x onerror=alert(1)>"
    open_studio(write(GUARDS.replace("id: ann", f"id: '{name}'").replace("name: Count", f"name: '{name}'")), "watch")
    page.click('#trees .row:has(b:text("onerror")) .stop')
    expect(watch(page, f"'{name}'")).to_contain_text(name)
    step(page, 1)
    expect(page.locator(".banner.hit li").first).to_contain_text(f"{name}: {name}")
    page.click("[data-do=editBreakpoint]")
    expect(page.locator("dialog")).to_contain_text(f"only {name}")
    expect(page.locator("img")).to_have_count(0)
