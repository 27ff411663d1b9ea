"""What is typed stays where it was typed, and goes only to the thing that it was typed for."""

import pytest

from tests.tools.studio.editor.test_editor_page import GUARD, studio, tab  # noqa: F401  # fixtures
from tests.tools.studio.editor.test_interleaving import CURSOR

PLAN = """\
plan: combat
batches:
  - {name: Engage, intent: Go}
  - {name: Hold, intent: Stay}
"""
SCOUT = "unit: scout\nproperties: {speed: 6, accuracy: 0.7}\n"
OGRE = "unit: ogre\nproperties: {speed: 4, accuracy: 0.7}\n"


@pytest.fixture
def you(tab):  # noqa: F811
    return tab(GUARD)


def open_new(you, text, name):
    you.write("plans/new.yaml", text)
    you.click(f'.edit-asset:has(span:text-is("{name}"))')


def test_the_text_and_the_cursor_stay_while_their_row_is_changed_elsewhere(you):
    open_new(you, PLAN, "combat")
    you.select("Hold")
    you.fill(description="x")
    you.box("description").fill("dig in")
    theirs = PLAN.replace("Stay", "Wait, description: x") + "  - {name: Rest, intent: Stay}\n"
    you.write("plans/new.yaml", theirs)
    you.page.wait_for_selector(".edit-row:has-text('Rest')")
    you.press("Backspace", "Backspace", "a")
    assert you.page.evaluate(CURSOR) == ["description", "dig a", 5]
    assert you.read("plans/new.yaml") == theirs
    you.press("Enter")
    assert you.read("plans/new.yaml") == theirs.replace("description: x", "description: dig a")


@pytest.mark.parametrize("theirs", [OGRE, f"{SCOUT.replace('accuracy', 'luck')}---\n{OGRE}"], ids=["unit", "key"])
def test_a_value_for_something_that_is_gone_is_refused(you, theirs):
    open_new(you, f"{SCOUT}---\n{OGRE}", "scout")
    you.box("accuracy").fill("0.9")
    you.write("plans/new.yaml", theirs)
    you.press("Enter")
    assert "Not written: This" in you.page.text_content(".edit-form")
    assert you.page.evaluate(CURSOR) == ["accuracy", "0.9", 3]
    you.click(".edit-asset:has-text('ogre')")
    assert you.page.text_content(".edit-message code") == "0.9"
    assert you.read("plans/new.yaml") == theirs


def test_deleting_an_asset_asks_and_names_its_users_and_is_undone_after_a_reload(you):
    open_new(you, "scenario: watch\nduration: 1\nactors: [{id: a, brain: guard}]\n", "watch")
    you.click(".edit-asset:has-text('guard')")
    you.press("Backspace")
    assert you.page.text_content("dialog li") == "the scenario 'watch'"
    you.press("Enter")
    assert you.read("trees/guard.yaml") == GUARD
    you.press("Backspace")
    you.click("dialog .is-primary")
    assert not (you.folder / "trees/guard.yaml").exists()
    you.page.reload()
    you.click(".edit-tools button:text-is('Undo')")
    assert you.read("trees/guard.yaml") == GUARD
    assert "guard" in you.selected


def test_f2_renames_an_actor_and_a_cleared_name_waits_for_the_new_one(you):
    text = "scenario: watch\nduration: 1\nactors: [{id: bob}]\nexpect: [{at: 0, actor: bob, that: true}]\n"
    open_new(you, text, "watch")
    you.select("bob")
    you.press("F2", "Backspace", "Enter")
    assert "Type the new name" in you.page.text_content(".edit-form")
    you.type("al")
    assert you.read("plans/new.yaml") == text.replace("bob", "al")


def test_a_service_is_dragged_to_another_node(you):
    open_new(you, "behavior_tree: t\nroot:\n  services: [log: hi]\n  race: [wait: 1]\n", "t")
    you.row("log").drag_to(you.row("wait"))
    you.page.wait_for_selector(".edit-row[aria-current]:has-text('log')")
    assert you.read("plans/new.yaml").endswith("root:\n  race: [{wait: 1, services: [{log: hi}]}]\n")


def hold_answers(you):
    """Keep requests from the server, as a busy machine does, until the function that it gives is called."""
    you.page.evaluate("""() => {
      const { send } = WebSocket.prototype;
      const held = [];
      WebSocket.prototype.send = function (message) { held.push(() => send.call(this, message)); };
      window.release = () => { WebSocket.prototype.send = send; for (const go of held) go(); };
    }""")
    return lambda: (you.page.evaluate("release()"), you.settle())


def test_keys_that_are_all_typed_before_the_first_is_answered_do_as_at_any_speed(tab):  # noqa: F811
    you = tab()
    release = hold_answers(you)
    you.page.keyboard.type("nguard\naseq\naMoveTo\n20, 9")
    for key in ("Backspace", "0", "Enter"):
        you.page.keyboard.press(key)
    you.page.keyboard.type("await\ns")
    for key in ("Home", "2", "Enter", "ArrowUp", "Enter", "Tab", "3", "Enter"):
        you.page.keyboard.press(key)
    release()
    nodes = "    - MoveTo: {to: [20, 0], within: 3}\n    - wait: 2s\n"
    assert you.read("trees/guard.yaml") == f"behavior_tree: guard\nroot:\n  sequence:\n{nodes}"


def test_keys_that_were_typed_ahead_of_a_refusal_are_not_used(you):
    you.select("selector")
    release = hold_answers(you)
    for key in ("ArrowUp", "Shift+A", "ArrowDown", "Delete"):
        you.page.keyboard.press(key)
    you.page.evaluate("() => { const now = performance.now(); performance.now = () => now; }")  # so there is no pause
    release()
    you.press("ArrowDown", "Delete")
    assert "not in a list. The keys that came after were not used" in you.page.text_content(".edit-message")
    assert you.read("trees/guard.yaml") == GUARD


def test_a_paste_that_is_typed_ahead_of_a_cut_has_what_was_cut(you):
    you.select("wait")
    release = hold_answers(you)
    for key in ("Control+x", "End", "Control+v"):
        you.page.keyboard.press(key)
    release()
    line = "    - wait: 2s  # and look around\n"
    assert you.read("trees/guard.yaml") == GUARD.replace(line, "") + line


@pytest.mark.parametrize("size", [(960, 600), (1366, 768)])
def test_a_form_shows_several_fields_in_a_small_window(you, size):
    you.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    open_new(you, "state_tree: t\nstates: [{name: A, transitions: [{after: 1, finish: success}]}]\n", "t")
    you.select("after")
    bottom = "one => one.getBoundingClientRect().bottom"
    limit = you.page.locator(".edit-form-body").evaluate(bottom)
    assert sum(field.evaluate(bottom) <= limit for field in you.page.locator(".edit-field").all()) >= 7
    assert you.page.locator(".editor").evaluate("editor => editor.scrollWidth <= innerWidth")


def test_a_text_that_was_not_written_keeps_its_own_words_among_later_messages(you):
    open_new(you, f"{SCOUT}---\n{OGRE}", "scout")
    you.box("accuracy").fill("0.9")
    you.write("plans/new.yaml", OGRE)
    you.press("Enter")
    you.click(".edit-asset:has-text('ogre')")
    lines = you.page.locator(".edit-message p")
    kept = 'What you typed for "accuracy" was not written 0.9'
    you.press("Shift+A")
    first, second = lines.all_text_contents()
    assert first == kept
    assert "not in a list" in second
    you.fill(speed="5")
    assert lines.all_text_contents() == [kept, ""]


def test_the_open_asset_outlasts_a_reload_of_the_page(you):
    open_new(you, f"{SCOUT}---\n{OGRE}", "ogre")
    you.page.reload()
    assert you.page.text_content(".edit-title h1") == "ogre"
