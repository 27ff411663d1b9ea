"""`treeai studio` follows the project file and the plugins, without a restart."""

from tests.tools.studio.pages import complete, expect, expect_status, expect_time, value

PROJECT = "assets: [ai]\nplugins: [mine]\n"
PLUGIN = """
from rules import STEP


def count_up(ctx) -> None:
    ctx.blackboard["n"] += STEP


def goal():
    return 5 * STEP


def register(registry):
    registry.task(count_up)
    registry.function(goal, pure=True)
"""
ASSETS = """
behavior_tree: count
blackboard: {n: 0}
root: {sequence: [CountUp]}
---
{scenario: counting, step: 1, duration: 50, actors: [{id: a, brain: count}]}
"""


def project(write):
    for text, name in ((PROJECT, "treeai.yaml"), (PLUGIN, "mine.py"), ("STEP = 1", "rules.py"), (ASSETS, "ai/a.yaml")):
        write(text, name)


def test_a_studio_that_starts_on_a_broken_project_file_and_plugin_goes_on_once_they_are_mended(
    page, write, open_process
):
    project(write)
    write("asets: [ai]\n", "treeai.yaml")
    write("STEP = (", "rules.py")
    open_process("-m", "treeai", "studio", "--no-browser")
    message = page.locator("#messages")
    expect(message).to_contain_text("treeai.yaml:1")
    expect(message).to_contain_text("Did you mean 'assets'?")
    expect(message.get_by_role("button")).to_have_count(0)
    write(PROJECT, "treeai.yaml")
    expect(message).to_contain_text("cannot load the plugin 'mine': SyntaxError")
    write("STEP = 3", "rules.py")
    expect(value(page, "n")).to_have_text("3")
    expect(message).to_be_empty()
    page.click("#show-edit")
    expect(page.locator("#edit-pane")).to_contain_text("CountUp")
    expect(page.locator("#edit-pane .edit-problem.error")).to_have_count(0)


def test_changed_python_is_played_to_the_same_tick_and_the_breakpoints_stay(page, write, open_process):
    project(write)
    open_process("-m", "treeai", "studio", "--no-browser")
    expect_time(page, 0)
    page.keyboard.press("ArrowRight")
    expect(value(page, "n")).to_have_text("2")
    page.click("[data-tab=Breakpoints]")
    complete(page, "an expression…", condition="n >= goal()")
    write("raise SystemExit('no window')", "rules.py")
    expect(page.locator("#messages")).to_contain_text("no window")
    expect(value(page, "n")).to_have_text("2")
    write("STEP = 10", "rules.py")
    expect(value(page, "n")).to_have_text("20")
    expect_status(page, "Paused")
    expect_time(page, 1)
    page.keyboard.press("Shift+ArrowRight")
    expect_status(page, "At a breakpoint")
    expect(value(page, "n")).to_have_text("50")


def test_the_editor_gets_new_tasks_and_folders_and_can_still_undo(page, write, open_process, tmp_path):
    project(write)
    open_process("-m", "treeai", "studio", "--no-browser")
    before = (tmp_path / "ai/a.yaml").read_bytes()
    editor = page.locator("#edit-pane")
    page.click("#show-edit")
    editor.locator(".row", has_text="CountUp").click()
    page.keyboard.press("Delete")
    expect(editor.locator(".row", has_text="CountUp")).to_have_count(0)
    write("{behavior_tree: extra, root: Dig}", "more/b.yaml")
    write(PLUGIN + "    registry.task(dig)\n\n\ndef dig(ctx) -> None: ...\n", "mine.py")
    write(PROJECT.replace("[ai]", "[ai, more]"), "treeai.yaml")
    expect(editor).to_contain_text("extra")
    page.keyboard.press("Control+z")
    expect(editor.locator(".row", has_text="CountUp")).to_have_count(1)
    assert (tmp_path / "ai/a.yaml").read_bytes() == before
    expect(page.locator("#messages")).to_be_empty()
    write("{behavior_tree: other, root: Dig}", "more/b.yaml")
    editor.get_by_text("other", exact=True).click()
    expect(editor.locator(".row", has_text="Dig")).to_have_count(1)
    expect(editor.locator(".edit-problem.error")).to_have_count(0)
