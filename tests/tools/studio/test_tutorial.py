"""The tutorial's steps in the studio, by the controls' names. They must write the YAML that it shows."""

import subprocess
import sys

import pytest

from tests.test_docs import ROOT, blocks_of
from tests.tools.studio.editor.designer import Designer
from tests.tools.studio.pages import expect, expect_status, expect_time, value


class Reader(Designer):
    def __init__(self, page, folder):
        super().__init__(page, folder)
        blocks = blocks_of((ROOT / "docs/tutorial.md").read_text(encoding="utf-8"))
        self.shown = (block.text for block in blocks if block.language == "yaml")

    def push(self, button, *answers):
        self.page.get_by_role("button", name=button, exact=True).locator("visible=true").first.click()
        self.page.wait_for_selector('.editor[aria-busy="false"]', state="attached")
        for answer in answers:
            self.type(answer)

    def open(self, asset):
        self.push("Edit")
        self.click(f'.edit-asset:has-text("{asset}")')

    def drag_above(self, row, other):
        self.row(row).drag_to(self.row(other), target_position={"x": 120, "y": 2})
        self.settle()

    def look_at(self, time):
        self.page.get_by_role("slider").fill(str(round(time * 10)))
        expect_time(self.page, time)

    def check_next_file(self):
        name, text = next(self.shown).removeprefix("# ").split("\n", 1)
        assert self.read(name) == text


@pytest.fixture
def you(page, tmp_path):
    command = [sys.executable, "-m", "treeai"]
    subprocess.run([*command, "init", "--empty", "."], cwd=tmp_path, check=True, capture_output=True)
    with subprocess.Popen(
        [*command, "studio", "--no-browser"], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            page.goto(server.stdout.readline().strip())
            yield Reader(page, tmp_path)
        finally:
            server.terminate()


def test_the_steps_write_the_files_that_are_shown(you):
    build_the_patrol(you)
    fight_and_flee(you)
    ask_why(you)
    mend_it_and_keep_it_so(you)


def build_the_patrol(you):
    you.push("Edit")
    you.create("behavior_tree", "watchman")
    you.push("Add", "sequence")
    you.push("Add", "MoveTo", "4, 0")
    you.push("Add", "wait", "1s")
    you.push("Add", "MoveTo", "0, 0")
    you.check_next_file()

    you.create("scenario", "night_watch")
    you.push("+ duration", "6")
    you.push("+ actor")
    you.fill(id="gus", brain="watchman", team="town")
    you.add_key("properties", "speed", "2")
    you.add_key("properties", "health", "100")
    you.check_next_file()


def fight_and_flee(you):
    you.open("watchman")
    you.add_key("blackboard", "intruder", "")
    you.select("sequence")
    you.push("+ name", "Patrol")
    you.push("Wrap", "selector")
    you.push("+ service", "FindNearest")
    you.fill(into="intruder", team="other", within="5")
    you.select("selector")
    you.push("Add", "sequence")
    you.push("+ name", "Fight")
    you.push("+ while", "intruder != null")
    you.push("Add", "MoveTo", "=intruder")
    you.fill(within="1")
    you.push("Add", "Attack", "=intrder")
    expect(you.page.locator(".edit-form")).to_contain_text("Did you mean 'intruder'?")
    you.fill(target="=intruder")
    you.drag_above("Fight", "Patrol")
    you.select("selector")
    you.push("Add", "MoveTo", "0, 0")
    you.fill(name="Flee", while_="self.health < 25")
    you.drag_above("Flee", "Fight")
    you.check_next_file()


def ask_why(you):
    page = you.page
    you.open("night_watch")
    you.push("+ timeline entry", "1")
    you.push("+ spawn")
    you.fill(id="thief", position="2, 2", team="thieves")
    you.add_key("properties", "health", "20")
    you.select("night_watch")
    you.push("+ timeline entry", "3")
    you.fill(actor="gus")
    you.add_key("set", "self.health", "10")
    you.check_next_file()

    you.push("Debug")
    expect(page.locator("#what-if-notice")).to_contain_text("only one run")
    page.select_option("#speed", "16")
    you.push("Restart")
    expect_status(page, "Paused")
    page.keyboard.press("Space")
    expect_status(page, "Ended")
    you.look_at(1.5)
    page.locator("#trees .label", has_text="Fight").click()
    expect(value(page, "intruder")).to_contain_text("thief")
    expect(page.locator("#why .chosen")).to_contain_text("Last asked at 0.00 s")


def mend_it_and_keep_it_so(you):
    page = you.page
    notice = page.locator("#what-if-notice")
    you.push("What if")
    you.push("Accept as the baseline")
    expect(page.locator("#what-if h1")).to_contain_text("nothing to compare")
    you.open("watchman")
    you.select("selector")
    you.push("Replace", "reactive_selector")
    you.check_next_file()
    expect(notice).to_contain_text("The first decision differs at 1s, for gus")
    you.push("Details")
    expect(page.locator(".why.after")).to_contain_text("Fight passed its while")
    you.push("Go there")
    expect_time(page, 1)

    you.look_at(3)
    value(page, "intruder").hover()
    you.push("Expect intruder")
    expect(page.locator("#expected")).to_contain_text("Added to")
    you.check_next_file()

    you.write("trees/watchman.yaml", you.read("trees/watchman.yaml").replace("reactive_selector", "selector"))
    expect(notice).to_contain_text("1 expectation now fails")
