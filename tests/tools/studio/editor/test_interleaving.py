"""Two tabs and a text editor work on one project in a seeded order. No byte changes unless some step meant it to.

The test keeps its own model of the files, in which each thing has a tag that only a comment shows. `EDITOR_SEEDS=0:300`
runs more seeds, and `-s` prints what each did.
"""

import os
import random
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count

import pytest

from tests.tools.studio.editor.designer import Designer
from treeai._assets.live.project import LiveProject
from treeai._assets.workspace import Workspace
from treeai._tools.studio.player import Player
from treeai._tools.studio.serving import serve

SEEDS = range(*map(int, os.environ.get("EDITOR_SEEDS", "0:2").split(":")))
STEPS = 40
FIELDS = {"tree": "duration", "plan": "description", "units": "speed"}
FIRST_ROW = {"tree": 2, "plan": 1}  # below the asset's own row, and the tree's sequence
CURSOR = "() => { const box = document.activeElement; return [box.ariaLabel, box.value, box.selectionStart]; }"
IS_BROKEN = "is => document.querySelector('.edit-notices').textContent.includes('errors to mend') === is"


@dataclass(frozen=True)
class Thing:
    """A node, a batch or a unit. Those without a name may look alike."""

    tag: int
    name: str
    value: str
    comment: str


@dataclass(frozen=True)
class File:
    kind: str
    things: tuple
    header: str = ""

    @property
    def text(self):
        if self.kind == "units":
            units = (f"unit: {one.name}{one.comment}\nproperties: {{speed: {one.value}}}\n" for one in self.things)
            return self.header + "---\n".join(units)
        if self.kind == "plan":
            line = "  - name: {0.name}{0.comment}\n    intent: Go\n    description: {0.value}\n"
            return f"{self.header}plan: plan\nbatches:\n" + "".join(map(line.format, self.things))
        names = (f"name: {one.name}\n      " * bool(one.name) for one in self.things)
        nodes = (f"    - {name}wait: {one.value}{one.comment}\n" for name, one in zip(names, self.things, strict=True))
        return f"{self.header}behavior_tree: tree\nroot:\n  sequence:\n" + "".join(nodes)

    def index(self, tag):
        return next((index for index, thing in enumerate(self.things) if thing.tag == tag), None)

    def spliced(self, start, end, *things):
        return replace(self, things=(*self.things[:start], *things, *self.things[end:]))

    def with_value(self, index, value):
        return self.spliced(index, index + 1, replace(self.things[index], value=value))

    def swapped(self, index):
        """With a thing after the next one. None at the ends, and where only comments would tell the difference."""
        if not 0 <= index < len(self.things) - 1:
            return None
        one, other = self.things[index : index + 2]
        are_alike = (one.name, one.value) == (other.name, other.value)
        return None if are_alike else self.spliced(index, index + 2, other, one)


class Tab(Designer):
    """A page, and what its user believes: the `tag` of the selected thing, and the `draft` at the cursor."""

    kind = tag = draft = None
    is_undisturbed = True  # nobody else has changed anything since the selection, so nothing may be refused

    def click(self, selector):
        box = self.page.locator(selector).evaluate("target => target.getBoundingClientRect().toJSON()")
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.settle()


class Session:
    def __init__(self, folder, seed):
        self.folder = folder
        self.random = random.Random(seed)
        self.numbers = count(100)
        self.files = {kind: File(kind, tuple(self.new_thing(kind) for _ in range(4))) for kind in FIELDS}
        twin = replace(self.new_thing("tree"), name="")
        self.files["tree"] = self.files["tree"].spliced(2, 2, twin, replace(twin, tag=0, comment="  # twin"))
        self.done = []
        self.undone = []
        self.log = []
        self.tabs = []
        (folder / "treeai.yaml").write_text("assets: [.]\n")
        for file in self.files.values():
            self.save(file)

    def new_thing(self, kind):
        number = next(self.numbers)
        is_named = kind != "tree" or self.random.random() < 0.4
        return Thing(number, f"n{number}" * is_named, str(number), f"  # about {number}")

    def save(self, file):
        (self.folder / f"{file.kind}.yaml").write_text(file.text)
        self.files[file.kind] = file

    def step(self):
        tab = self.random.choice([self.tabs[0], *self.tabs])
        if tab.draft is not None:
            own = [self.type_on, self.type_on, self.enter, self.enter, self.enter, self.escape, self.click]
        elif tab.tag is None:
            own = [self.click, self.click, self.click, self.undo]
        else:
            own = [self.type_over] * 5 + [self.click, self.arrow, self.delete, self.delete, self.nudge, self.add]
            own += [self.duplicate, self.undo, self.undo, self.redo, self.reload]
        action = self.save_outside if self.random.random() < 0.25 else self.random.choice(own)
        self.log.append(f"{action.__name__}, in tab {self.tabs.index(tab)} at {tab.kind} {tab.tag}")
        others = [one for one in self.tabs if one.draft and (one is not tab or action == self.save_outside)]
        cursors = [one.page.evaluate(CURSOR) for one in others]
        action(tab)
        self.expect(tab)
        if self.random.random() < 0.5:  # or else the next step meets a page that is behind
            self.catch_up()
        assert [one.page.evaluate(CURSOR) for one in others] == cursors

    def expect(self, tab, meant=None):
        """The files are as they were, or else one is as `meant`. It gives whether that is so."""
        found = {path.stem: path.read_text() for path in self.folder.iterdir() if path.stem != "treeai"}
        is_made = meant is not None and found[meant.kind] == meant.text != self.files[meant.kind].text
        if is_made:
            self.done.append((self.files[meant.kind], meant))
            self.undone = []
            self.files[meant.kind] = meant
            self.disturb(but=tab)
        elif meant is not None and meant.text != self.files[meant.kind].text:
            assert not tab.is_undisturbed, f"refused for no reason: {tab.page.inner_text('.editor')}"
        assert found == {kind: file.text for kind, file in self.files.items()}
        self.log += [] if meant is None else ["made" if is_made else "refused"]
        return is_made

    def disturb(self, but=None):
        for tab in self.tabs:
            tab.is_undisturbed &= tab is but

    def catch_up(self):
        """Wait until each page lists the units and the rows that the files have."""
        shows = """([units, rows]) => {
          const texts = (selector) => [...document.querySelectorAll(selector)].map((one) => one.textContent);
          const numbers = (selector) => texts(selector).flatMap((text) => text.match(/\\d+/g) ?? []).join();
          return numbers(".edit-asset span") === units && (rows === null || numbers(".edit-row .label") === rows);
        }"""
        units = ",".join(thing.name[1:] for thing in self.files["units"].things)
        for tab in self.tabs:
            things = self.files[tab.kind].things if tab.kind in FIRST_ROW else None
            words = ((one.name[1:], one.value * (tab.kind == "tree")) for one in things or ())
            rows = things and ",".join(word for pair in words for word in pair if word)
            tab.until(shows, [units, rows])
            tab.settle()

    def look(self, tab):
        """Take the selection from the screen, after a step of the tab's own that has moved it."""
        title, row = tab.page.evaluate("""() => [
          document.querySelector(".edit-title h1")?.textContent,
          [...document.querySelectorAll(".edit-row")].findIndex((row) => row.ariaCurrent),
        ]""")
        tab.kind = title if title in FIRST_ROW else "units"
        things = self.files[tab.kind].things
        if tab.kind == "units":
            tab.tag = next((one.tag for one in things if one.name == title and row == 0), None)
        else:
            tab.tag = things[row - FIRST_ROW[tab.kind]].tag if row >= FIRST_ROW[tab.kind] else None
        tab.draft = None

    def selected(self, tab):
        """The tab's file, and the index of its thing, which is None if that is gone."""
        return self.files[tab.kind], self.files[tab.kind].index(tab.tag)

    def with_draft(self, tab):
        file, index = self.selected(tab)
        return None if index is None else file.with_value(index, tab.draft)

    # The steps

    def click(self, tab):
        self.catch_up()
        meant = self.with_draft(tab) if tab.draft else None
        kind = self.random.choice([*FIELDS, "tree", *[other.kind for other in self.tabs if other.kind] * 2])
        index = self.random.randrange(len(self.files[kind].things))
        thing = self.files[kind].things[index]
        tab.click(f'.edit-asset:has(span:text-is("{thing.name if kind == "units" else kind}"))')
        self.expect(tab, meant)
        if kind != "units":
            tab.click(f".edit-row >> nth={index + FIRST_ROW[kind]}")
        self.look(tab)
        assert tab.tag == thing.tag
        if tab.page.is_visible(".edit-message"):
            tab.click(".edit-message button")
            tab.press("Escape")
        if tab.page.evaluate(CURSOR)[0] != "Outline":  # a draft that was refused has kept its form
            tab.press("Escape")
        tab.is_undisturbed = True

    def type_over(self, tab):
        box = tab.box(FIELDS[tab.kind])
        if box.count():
            tab.draft = str(next(self.numbers))
            tab.click(f'.edit-form textarea[aria-label="{FIELDS[tab.kind]}"]')
            tab.page.keyboard.press("Control+a")
            tab.page.keyboard.type(tab.draft)
            tab.settle()
        else:
            assert tab.kind == "plan" or not tab.is_undisturbed
            self.click(tab)

    def type_on(self, tab):
        tab.page.keyboard.type("77")
        tab.press("Backspace")
        tab.draft += "7"
        assert tab.page.evaluate(CURSOR) == [FIELDS[tab.kind], tab.draft, len(tab.draft)]

    def enter(self, tab):
        tab.press("Enter")
        if self.expect(tab, self.with_draft(tab)):
            tab.draft = None
        else:
            assert tab.page.evaluate(CURSOR)[:2] == [FIELDS[tab.kind], tab.draft]
            assert "Not written" in tab.page.text_content(".edit-form")

    def escape(self, tab):
        tab.press("Escape", "Escape")
        tab.draft = None

    def arrow(self, tab):
        self.catch_up()
        tab.press(self.random.choice(["ArrowUp", "ArrowDown"]))
        self.look(tab)

    def press_for(self, tab, key, meant):
        tab.press(key)
        if tab.page.is_visible("dialog"):
            self.expect(tab)
            tab.click("dialog .is-primary")
        if self.expect(tab, meant):
            self.look(tab)

    def delete(self, tab):
        file, index = self.selected(tab)
        if len(file.things) > 2:
            meant = None if index is None else file.spliced(index, index + 1)
            self.press_for(tab, self.random.choice(["Delete", "Backspace"]), meant)

    def nudge(self, tab):
        file, index = self.selected(tab)
        key, step = self.random.choice([("Alt+ArrowUp", -1), ("Alt+ArrowDown", 0)])
        meant = None if index is None else file.swapped(index + step)
        if tab.kind != "units" and (meant or index is None):
            self.press_for(tab, key, meant)

    def duplicate(self, tab):
        file, index = self.selected(tab)
        if tab.kind == "tree":
            copy = None if index is None else replace(file.things[index], tag=next(self.numbers))
            self.press_for(tab, "Control+d", copy and file.spliced(index + 1, index + 1, copy))

    def add(self, tab):
        """All the keys come at once, as they do for a fast typist on a slow machine."""
        file, index = self.selected(tab)
        if tab.kind != "tree":
            return
        new = replace(self.new_thing("tree"), name="", comment="")
        tab.page.keyboard.type(f"await\n{new.value}\n")
        tab.settle()
        if self.expect(tab, None if index is None else file.spliced(index + 1, index + 1, new)):
            before, after = self.done.pop()
            bare = BareWait("tree", after.things, after.header, new.tag)  # adding it and filling it in are two steps
            self.done += [(before, bare), (bare, after)]
            self.look(tab)
        else:
            tab.press("Escape", "Escape")

    def undo(self, tab):
        self.revert(tab, "Control+z", self.done, self.undone)

    def redo(self, tab):
        self.revert(tab, "Control+y", self.undone, self.done)

    def revert(self, tab, key, source, target):
        """It takes back the latest step whose file nobody else has changed, perhaps after refusing a later one."""
        step = next((step for step in reversed(source) if step[1].text == self.files[step[1].kind].text), None)
        tab.press(key)
        if step and step is not source[-1] and tab.read(f"{step[0].kind}.yaml") != step[0].text:
            self.expect(tab)
            tab.press(key)
        if step:
            del source[max(index for index, one in enumerate(source) if one is step)]
            target.append(step[::-1])
            self.files[step[0].kind] = step[0]
            self.expect(tab)
            self.disturb(but=tab)
            self.log.append("reverted")
            if isinstance(step[0], BareWait):
                return self.revert(tab, key, source, target)
            self.look(tab)
        return None

    def reload(self, tab):
        tab.page.reload()
        tab.page.wait_for_selector(".edit-row")
        tab.settle()
        tab.kind = tab.tag = None

    def save_outside(self, _):
        self.catch_up()  # two saves that are seen as one may well look like a third
        file = self.files[self.random.choice([tab.kind or "tree" for tab in self.tabs])]
        aims = [file.index(tab.tag) for tab in self.tabs if file.index(tab.tag) is not None]
        index = self.random.choice([*aims, self.random.randrange(len(file.things))])
        changed = [
            file.with_value(index, str(next(self.numbers))),
            file.spliced(index, index, self.new_thing(file.kind)),
            len(file.things) > 2 and file.spliced(index, index + 1),
            file.swapped(index),
            replace(file, header=f"# note {next(self.numbers)}\n\n"),
        ]
        if self.random.random() < 0.15:
            (self.folder / f"{file.kind}.yaml").write_text(file.text.replace(": ", ": [", 3))
            for tab in self.tabs:
                if tab.kind == file.kind:
                    tab.until(IS_BROKEN, True)
        self.save(self.random.choice([one for one in changed if one]))
        self.log.append(f"saved, {[(one.tag, one.value) for one in self.files[file.kind].things]}")
        self.disturb()
        for tab in self.tabs:
            tab.until(IS_BROKEN, False)


@dataclass(frozen=True)
class BareWait(File):
    """A tree in which a `wait` has no duration yet."""

    bare: int = 0

    @property
    def text(self):
        return super().text.replace(f"wait: {self.things[self.index(self.bare)].value}\n", "wait\n")


@pytest.mark.parametrize("seed", SEEDS)
def test_no_byte_changes_unless_a_step_meant_it_to(browser, stack, loop, tmp_path, seed):
    session = Session(tmp_path, seed)
    project = stack.enter_context(closing(LiveProject(Workspace().sources(tmp_path))))
    player = stack.enter_context(closing(Player(project, None)))
    server = stack.enter_context(closing(serve(project, player.debugger, player.handlers, 0)))
    loop(player.turn)
    context = stack.enter_context(closing(browser.new_context()))
    context.set_default_timeout(20_000)
    faults = []
    for _ in range(2):
        tab = Tab(context.new_page(), tmp_path)
        tab.page.on("pageerror", lambda error: faults.append(error.stack))
        tab.page.goto(server.url)
        tab.page.click("#show-edit")
        session.tabs.append(tab)
    try:
        for _ in range(STEPS):
            session.step()
        session.catch_up()
        session.expect(session.tabs[0])
    except BaseException as error:
        error.add_note("\n".join(session.log))
        raise
    print(dict(Counter(line.partition(",")[0] for line in session.log)))
    assert faults == []
