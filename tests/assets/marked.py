"""Assets with a ‸ before each place that a diagnostic must blame."""

import treeai

MARK = "‸"
_HEAD = """\
task: Go
parameters: {to: position, speed: {type: number, default: 1}, run: {type: boolean, default: false}}
---
behavior_tree: guard
blackboard: {hp: 1, home: [0, 0]}
root:
  services: [{log: "=[hp, home]"}]
"""


def node(text):
    """A tree whose root is that node."""
    return _HEAD + "".join(f"  {line}\n" for line in text.split("\n"))


def check(write, marked, severity, words):
    """There is one diagnostic for each mark and no other, and each has its `words`."""
    places = [
        (number, len("".join(line.split(MARK)[: count + 1])) + 1)
        for number, line in enumerate(marked.split("\n"), 1)
        for count in range(line.count(MARK))
    ]
    try:
        found = treeai.load(write(marked.replace(MARK, ""))).warnings
    except treeai.AssetError as error:
        found = error.diagnostics
    report = "\n".join(map(str, found))
    assert [(d.severity, d.location.line, d.location.column) for d in found] == [(severity, *p) for p in places], report
    assert all(expected in d.message for expected, d in zip(words, found, strict=True)), report
