"""What if, as a designer uses it."""

import treeai
from tests.tools.studio.pages import expect, expect_time, fact, select

GUARD = """\
state_tree: guard
blackboard: {limit: 3}
states:
  - name: Rest
    transitions:
      - {if: time >= limit, to: Work}
  - name: Work
---
scenario: watch
step: 1
duration: 8
actors:
  - {id: ann, brain: guard}
  - {id: <b>bob, brain: guard, blackboard: {limit: 7}}
metrics:
  rests: {actor: ann, value: limit}
expect:
  - {at: 3, actor: ann, state: Work}
"""


def test_the_editor_starts_on_the_watched_tree_and_stays_put_when_the_first_edit_is_compared(page, open_studio, write):
    open_studio(write("behavior_tree: other\nroot: Succeed\n---\n" + GUARD))
    select(page, "ann")
    page.click("#show-edit")
    expect(page.locator(".edit-title h1")).to_have_text("guard")

    before = page.locator(".edit-outline").bounding_box()
    page.get_by_label("limit", exact=True).fill("4")
    page.keyboard.press("Enter")
    expect(page.locator("#what-if-notice")).to_contain_text("differs")
    assert page.locator(".edit-outline").bounding_box() == before

    page.locator(".edit-asset", has_text="other").click()
    page.click("#show-debug")
    page.click("#show-edit")
    page.wait_for_selector('.editor[aria-busy="false"]')
    expect(page.locator(".edit-title h1")).to_have_text("other")


def test_an_edit_is_compared_visited_pinned_and_accepted(page, open_studio, write):
    path = write(GUARD)
    open_studio(path)
    select(page, "<b>bob")
    notice = page.locator("#what-if-notice")
    expect(notice).to_be_hidden()

    page.click("#show-edit")
    page.locator(".edit-outline .content", has_text="time >= limit").click()
    field = page.get_by_label("if", exact=True)
    expect(field).to_have_value("time >= limit")  # the form of the row before has an `if` too
    field.fill("time >= limit + 2")
    field.press("Enter")
    expect(notice).to_contain_text("The first decision differs at 3s, for ann.")
    expect(notice).to_contain_text("1 expectation now fails.")

    notice.get_by_role("button", name="Details").click()
    expect(page.locator(".why.before .reason")).to_contain_text("from Rest to Work fired: if time >= limit")
    expect(page.locator(".why.after .reason")).to_contain_text("time >= limit + 2 is false, where time is 3")
    expect(page.locator(".parted")).to_have_text("They part at 3.00 s")
    marks = [page.get_attribute(f".track.{side} .transition", "d") for side in ("before", "after")]
    assert ["M375.0" in marks[0], "M375.0" in marks[1], "M625.0" in marks[1]] == [True, False, True]
    expect(page.locator("#what-if .metrics tbody tr > *")).to_have_text(["rests", "3", "3", ""])
    expect(page.locator(".expectations .changed td:not(:first-child)")).to_have_text(["✓ holds", "✗ at 3.00 s"])

    page.locator(".where").get_by_role("button", name="Go there").click()
    expect_time(page, 3)
    expect(page.locator("#summary .name")).to_have_text("ann")
    expect(fact(page, "state")).to_have_text("Rest")
    expect(page.locator("#parting")).to_have_text("differs")

    edited = path.read_text()
    page.click("#back")
    expect_time(page, 2)
    page.get_by_label("Expect this state").click()
    expect(page.locator("#expected code")).to_have_text("{at: 2, actor: ann, state: Rest}")
    assert path.read_text() == edited + "  - {at: 2, actor: ann, state: Rest}\n"
    expect(page.locator("#what-if .expectations tbody tr")).to_have_count(2)
    expect_time(page, 2)
    page.get_by_label("Expect limit").click()
    expect(page.locator("#expected code")).to_have_text("{at: 2, actor: ann, that: limit == 3}")
    page.locator("#expected").get_by_role("button", name="Undo").click()
    expect(page.locator("#expected")).to_have_text("The expectation is taken back.")
    assert path.read_text() == edited + "  - {at: 2, actor: ann, state: Rest}\n"

    page.click("#show-what-if")
    expect(page.locator("#what-if .expectations tbody tr")).to_have_count(2)
    page.get_by_role("button", name="Accept as the baseline").click()
    expect(page.locator("#what-if h1")).to_have_text("There is nothing to compare yet.")
    path.write_text(path.read_text().replace("limit + 2", "limit + 1.5"))
    expect(page.locator("#what-if h1")).to_contain_text("Nothing differs: every decision")
    path.write_text(path.read_text().replace("limit: 7", "limit: 0"))
    expect(page.locator("#what-if h1")).to_have_text("The first decision differs at 2s, for <b>bob.")


def test_a_double_click_on_expect_adds_one_line_and_says_so(page, open_studio, write):
    path = write(GUARD)
    open_studio(path)
    select(page, "ann")
    page.get_by_label("Expect this state").dblclick()
    expect(page.locator("#expected")).to_contain_text("Added to")
    page.locator("#expected").get_by_role("button", name="Undo").click()  # which waits for any second request
    expect(page.locator("#expected")).to_have_text("The expectation is taken back.")
    assert path.read_text() == GUARD


def test_the_pane_lists_how_the_world_ends_otherwise(page, open_studio, write):
    path = write(GUARD)
    open_studio(path)
    page.click("#show-what-if")
    path.write_text(GUARD.replace("limit: 7", "limit: 6.5"))
    expect(page.locator("#what-if h1")).to_contain_text("the world ends otherwise")
    expect(page.locator("#what-if .ending tbody tr > *")).to_have_text(["<b>bob", "limit", "7", "6.5"])


def test_a_game_has_no_what_if(page, stack, loop, load):
    world = treeai.World(load(GUARD))
    world.spawn("ann", brain="guard")
    studio = stack.enter_context(treeai.Studio(world))
    loop(lambda: studio.poll() and world.tick(0.01))
    page.goto(studio.url)
    select(page, "ann")
    expect(fact(page, "state")).to_be_visible()
    page.keyboard.press("Alt+3")
    expect(page.locator("#show-what-if")).to_be_hidden()
    expect(page.locator("body")).to_have_attribute("data-pane", "Debug")
    expect(page.locator("button.expect")).to_have_count(0)
