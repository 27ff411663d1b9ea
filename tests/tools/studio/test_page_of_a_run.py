"""A scenario's expectations and the changes by hand, on a page that has half a screen."""

import pytest

from tests.tools.studio.pages import complete, expect, expect_status, expect_time, fact, row, select, value

ASSETS = """\
state_tree: guard
blackboard: {limit: 4}
states:
  - {name: Patrol, transitions: [{if: time >= limit, to: Rest}]}
  - {name: Rest}
---
scenario: a_scenario_with_a_name_that_is_rather_long
step: 1
duration: 6
actors: [{id: bob, position: [3, 3]}, {id: ann, brain: guard}]
expect:
  - {at: 1, actor: ann, state: Patrol}
  - {at: 3, actor: ann, state: Rest}
"""


@pytest.fixture
def path(page, write, open_studio):
    page.set_viewport_size({"width": 960, "height": 600})
    path = write(ASSETS)
    open_studio(path)
    expect(page.locator("#summary .name")).to_have_text("ann")
    return path


def test_a_failed_expectation_is_shown_explained_and_gone_to(page, path):
    page.keyboard.press("Shift+ArrowRight")
    expect(page.locator(".banner.ended")).to_contain_text("1 of 2 expectations failed.")
    page.click("[data-tab=Errors]")
    expect(page.locator("#overview .body")).to_have_text("1 of 2 expectations failed.")
    page.click("#overview .failed")
    failed = page.locator('.expectation[data-result="failed"]')
    expect(failed.locator("p")).to_have_text(["expected the state Rest", "actual Patrol"])
    page.keyboard.press("Escape")
    failed.get_by_role("button", name="3.00 s").click()
    expect_time(page, 3)
    expect(page.locator("#summary .name")).to_have_text("ann")
    page.click('[data-jump=expectations][data-direction="-1"]')
    expect_time(page, 1)
    failed.get_by_role("button", name="Why?").click()
    expect(page.locator("dialog pre")).to_contain_text("`time >= limit` is false, where time is 3 and limit is 4")


def test_a_change_by_hand_is_marked_left_out_of_what_if_and_kept(page, path):
    page.keyboard.press("ArrowRight")
    expect_time(page, 1)
    complete(page, "Write…", key="limit", value="0")
    page.keyboard.press("ArrowRight")
    expect(fact(page, "state")).to_have_text("Rest")
    path.write_text(ASSETS.replace("limit: 4", "limit: 3"))
    notice = page.locator("#what-if-notice")
    expect(notice.locator(".headline")).to_contain_text("at 3s")
    expect(notice.locator(".about")).to_contain_text("rather_long, seed 0, baseline opened at")
    expect(page.locator("#details .log")).to_contain_text("by hand: wrote limit = 0")
    expect(page.locator("#mark-names")).to_contain_text("changes by hand1")

    for selector in (
        "#status",
        "#actors",
        "#restart",
        "[data-tab='By hand']",
        "[data-tab=Breakpoints]",
        "[data-do=go]",
    ):
        expect(page.locator(selector).first).to_be_in_viewport(ratio=1)
    assert page.locator("#status").evaluate("one => one.scrollWidth <= one.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") == 960

    notice.get_by_role("button", name="Go there").click()
    expect(page.locator("#notice")).to_contain_text("Your changes are set aside")
    expect_time(page, 3)
    expect(value(page, "limit")).to_have_text("3")
    expect(page.locator("#why .entered")).to_contain_text("Rest since 3.00 s")
    page.click("[data-tab='By hand']")
    page.get_by_role("button", name="Keep", exact=True).dblclick()
    expect(page.locator("[data-tab='By hand']")).to_have_count(0)
    expect(value(page, "limit")).to_have_text("0")
    expect_status(page, "Paused")
    assert path.read_text().count("- {at: 2, actor: ann, set: {limit: 0}}") == 1


def stop_at_rest(page):
    row(page, "tree:guard[Rest]").locator(".label").click()
    page.keyboard.press("b")
    page.wait_for_selector(".breakpoint")
    page.keyboard.press("Shift+ArrowRight")
    expect_status(page, "At a breakpoint")


def move_bob(page, path):
    """Save an edit, and wait until the run has been played again."""
    path.write_text(ASSETS.replace("[3, 3]", "[5, 5]"))
    expect(page.locator("#what-if-notice")).to_have_attribute("data-phase", "done")


def test_a_save_at_a_stop_leaves_the_selected_actor_but_a_new_stop_takes_it(page, path):
    stop_at_rest(page)
    select(page, "bob")
    move_bob(page, path)
    expect_status(page, "At a breakpoint")
    expect(page.locator("#summary")).to_contain_text("(5, 5)")
    page.click("#restart")
    expect_time(page, 0)
    page.keyboard.press("Shift+ArrowRight")
    expect(page.locator("#summary .name")).to_have_text("ann")


def test_a_save_leaves_the_moment_that_is_looked_back_at_and_a_restart_does_not(page, path):
    stop_at_rest(page)
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowLeft")
    expect_time(page, 2)
    select(page, "bob")
    move_bob(page, path)
    expect(page.locator("#summary")).to_contain_text("(5, 5)")
    expect(page.locator(".banner.past")).to_contain_text("2.00 s ago. The world is at 4.00 s.")
    page.click("#restart")
    expect_time(page, 0)
    page.keyboard.press("Shift+ArrowRight")
    expect_time(page, 4)


def test_a_double_click_clears_one_change(page, path):
    for limit in "12":
        complete(page, "Write…", key="limit", value=limit)
    page.click("[data-tab='By hand']")
    changes = page.locator("li.change .what")
    page.get_by_role("button", name="Clear", exact=True).first.click()
    expect(changes).to_have_count(1)
    page.get_by_role("button", name="Clear", exact=True).dispatch_event("click", {"detail": 2})
    complete(page, "Write…", key="limit", value="3")
    expect(changes).to_contain_text(["limit = 2", "limit = 3"])


def test_a_value_that_is_typed_for_one_actor_is_not_offered_to_the_one_that_a_stop_selects(page, write, open_studio):
    player = open_studio(write(ASSETS.replace("brain: guard}", "brain: guard}, {id: cid, brain: guard}")))
    select(page, "cid")
    page.get_by_role("button", name="Write limit").click()
    page.locator("form.writing input").fill("9")
    player.debugger.breakpoints.set_breakpoint("state", "tree:guard[Rest]", actor="ann")
    player.debugger.step(10)  # as another tab would
    expect(page.locator("#summary .name")).to_have_text("ann")
    expect(page.locator("form.writing")).to_have_count(0)


def test_a_double_click_on_details_keeps_the_baseline(page, path):
    move_bob(page, path)
    page.get_by_role("button", name="Details").dblclick()
    path.write_text(ASSETS.replace("[3, 3]", "[6, 6]"))
    expect(page.locator(".report:not(.outdated) tr", has_text="6, 6")).to_contain_text("3, 3")


def test_the_headline_and_the_tree_keep_their_room_beside_long_neighbours(page, path):
    tags = ", ".join(f"Role.Number{number}" for number in range(16))
    path.write_text(ASSETS.replace("limit: 4", "limit: 3").replace("id: ann", f"id: ann, tags: [{tags}]"))
    headline = page.locator("#what-if-notice .headline")
    expect(headline).to_contain_text("at 3s")
    assert headline.evaluate("one => one.scrollWidth <= one.clientWidth")
    assert page.locator("#trees").bounding_box()["height"] > 100


def test_keep_answers_again_while_the_project_has_an_error(page, path):
    complete(page, "Write…", key="limit", value="0")
    path.write_text(ASSETS.replace("to: Rest", "to: Rset"))
    expect_status(page, "The project has errors")
    page.click("[data-tab='By hand']")
    for answer in ("Added to the timeline", "It was not added"):
        page.get_by_role("button", name="Keep", exact=True).click()
        expect(page.locator("#notice")).to_contain_text(answer)
    assert path.read_text().count("set: {limit: 0}") == 1
