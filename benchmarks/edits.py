"""One structural edit to a tree of 1,500 lines, with the check of its result."""

import time

from benchmarks.loading import BRANCH, HEADER
from benchmarks.measuring import row
from treeai._language.yaml.edits.text import WRAPPED, YamlText
from treeai._language.yaml.parser import parse

LINES = 1500
BRANCHES = (0, "root", "selector")
EDITS = {
    "set": lambda text: text.set((*BRANCHES, 50, "name"), "Renamed"),
    "insert": lambda text: text.insert((*BRANCHES, 50), {"wait": "1s"}),
    "delete": lambda text: text.delete((*BRANCHES, 50)),
    "move": lambda text: text.move((*BRANCHES, 50), (*BRANCHES, 9, "sequence", 1)),
    "wrap the root": lambda text: text.wrap((0, "root"), {"sequence": [WRAPPED]}),
}


def best(edit, make):
    times = []
    for _ in range(9):
        text = make()
        start = time.process_time()
        edit(text)
        times.append(time.process_time() - start)
    return f"{min(times) * 1000:.0f}"


def main():
    source = HEADER + "".join(BRANCH.format(n=n) for n in range(LINES // BRANCH.count("\n")))
    row("Milliseconds", "first edit", "after another")
    row("only parsing it", best(lambda text: parse(text, ""), lambda: source))
    for name, edit in EDITS.items():
        row(name, best(edit, lambda: YamlText(source)), best(edit, lambda: YamlText(source).set((0, "id"), 1)))
