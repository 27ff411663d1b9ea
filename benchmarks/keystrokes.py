"""What an editor waits for after one keystroke in a large project, beside a full load of it."""

import tempfile
from functools import partial
from pathlib import Path

import treeai
from benchmarks.loading import BRANCH, fastest
from benchmarks.measuring import row
from treeai._editing.addresses import symbol_at
from treeai._editing.completion import Completer
from treeai._editing.rename import rename
from treeai._tools.lsp.projects import OpenProject

ROUNDS = 3
FILES = 200
LINES = 100  # in each file
PLUGIN = """\
import treeai


def move_to(ctx: treeai.Context, to: treeai.Position, speed: float = 1.0) -> None:
    pass


def register(registry):
    registry.task(move_to)
"""
TREE = """\
task: Look{n}
parameters: {{around: position}}
---
behavior_tree: tree_{n}
blackboard: {{health: 100, ammo: 30, home: [0, 0]}}
root:
  selector:
    - Look{n}: {{around: =home}}
    - subtree: {callee}
      if: ammo > 1
"""
STATES = "state_tree: states_{n}\nblackboard: {{fear: 0}}\nshared: {{alarm: false}}\nstates:\n"
STATE = """\
  - name: State{k}
    tasks: [{{subtree: tree_{tree}}}]
    transitions:
      - {{if: fear > {n}.{k} or shared.alarm, to: State{to}}}
"""
SCENARIO = "scenario: test_{n}\nduration: 10\nmocks: {{Look{tree}: success}}\nactors:\n"
ACTOR = "  - {{id: a{k}, brain: states_{brain}, position: [{n}, {k}], blackboard: {{fear: {k}}}}}\n"
EXPECTATION = "  - {{at: 1, actor: a{k}, that: fear < {n}.{k}}}\n"
# Where a digit is typed: in which file, and after what. All but the first make a mistake.
KEYSTROKES = {
    "in a number": ("101.yaml", "ammo > 1"),
    "in an expression": ("101.yaml", "while: health"),
    "in a tree's name, which 139 others call": ("000.yaml", "behavior_tree: tree_0"),
    "in a declared task's parameter": ("101.yaml", "parameters: {around"),
    "that breaks the syntax": ("107.yaml", "shared: {alarm: false}"),
    "in the name of a mock": ("109.yaml", "mocks: {Look101"),
}
RENAMES = {"a key": "key:tree_101.ammo", "a tree that 139 others call": "tree:tree_0"}


def file_text(n):
    """Of every ten files, seven are behavior trees, two are state trees and one is a scenario."""
    first = n - n % 10
    if n % 10 < 7:
        head = TREE.format(n=n, callee="tree_0" if n else "idle")
        return head + "".join(BRANCH.format(n=n * 10 + k + 1) for k in range(9))
    if n % 10 < 9:
        return STATES.format(n=n) + "".join(
            STATE.format(n=n, k=k, tree=first + k % 7, to=(k + 1) % 24) for k in range(24)
        )
    actors = "".join(ACTOR.format(n=n, k=k, brain=first + 7) for k in range(48))
    expectations = "".join(EXPECTATION.format(n=n, k=k) for k in range(47))
    return f"{SCENARIO.format(n=n, tree=first + 1)}{actors}expect:\n{expectations}"


def write_project(folder):
    texts = {f"{n:03}.yaml": file_text(n) for n in range(FILES)}
    assert all(text.count("\n") == LINES for text in texts.values())
    texts["000.yaml"] += "---\nbehavior_tree: idle\nroot: {wait: 1, chance: 0.5}\n"
    for name, text in {**texts, "treeai.yaml": "plugins: [edited_game]\n", "edited_game.py": PLUGIN}.items():
        (folder / name).write_text(text, encoding="utf-8")
    return texts


def keystroke_time(project, file, text, after):
    """The seconds from a sound project's first keystroke to its diagnostics and their spans."""
    project.refresh({file: text})
    assert not project.diagnostics()

    def type_a_digit():
        project.refresh({file: text.replace(after, after + "0", 1)})
        assert bool(project.diagnostics()) == (after != KEYSTROKES["in a number"][1])

    return fastest(1, type_a_digit)[0]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        texts = write_project(folder)
        project = OpenProject(folder / "treeai.yaml")
        registry = treeai.Registry()
        treeai.load_project(folder, registry=registry)
        rounds = [
            fastest(1, lambda: treeai.load(folder, registry=registry))
            + [keystroke_time(project, folder / name, texts[name], after) for name, after in KEYSTROKES.values()]
            for _ in range(ROUNDS)
        ]
        loaded, *typed = map(min, zip(*rounds, strict=True))
        row(f"{FILES} files, {FILES * LINES:,} lines", "ms", "of a full load")
        row("A full load", f"{loaded * 1000:.0f}")
        for where, seconds in zip(KEYSTROKES, typed, strict=True):
            row(f"A keystroke {where}", f"{seconds * 1000:.0f}", f"{seconds / loaded:.0%}")
        analysis, name = project.analysis_of(folder / "101.yaml")
        offset = texts["101.yaml"].index("ammo > 1")
        [completing] = fastest(ROUNDS, lambda: Completer(analysis).at(name, texts["101.yaml"], offset))
        row("Completion", f"{completing * 1000:.0f}")
        [indexing] = fastest(ROUNDS, lambda: analysis.index_within(analysis.files))
        row("The first definition or references after an edit", f"{indexing * 1000:.0f}")
        for what, address in RENAMES.items():
            [seconds] = fastest(ROUNDS, partial(rename, analysis, symbol_at(analysis.index, address), "renamed"))
            row(f"Renaming {what}", f"{seconds * 1000:.0f}", f"{seconds / loaded:.0%}")
