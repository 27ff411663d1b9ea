"""Small XML trees, and running them once they are imported."""

from collections import Counter
from pathlib import Path
from typing import Any

import treeai
from treeai._language.yaml import parser
from treeai._tools.importer.importing import import_xml
from treeai._tools.importer.versions import parse_version

STATUSES = {"S": "SUCCESS", "F": "FAILURE", "R": "RUNNING"}


def xml(body, others="", models="", version=None):
    """A file whose tree `Main` has that body, which starts on line 3."""
    model = f"<TreeNodesModel>{models}</TreeNodesModel>" if models else ""
    stated = "" if version == "3" else 'BTCPP_format="4"'
    start = f'<root {stated} main_tree_to_execute="Main">\n<BehaviorTree ID="Main">\n'
    return f"{start}{body}\n</BehaviorTree>{others}{model}</root>"


def tree(id, body):
    return f'<BehaviorTree ID="{id}">{body}</BehaviorTree>'


def imported(folder, text, version=None):
    source = Path(folder, "source.xml")
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text(text, encoding="utf-8")
    return import_xml([source], Path(folder, "out"), version=version and parse_version(version))


def content(folder, name="Main"):
    (parsed,) = parser.parse(Path(folder, "out", f"{name}.yaml").read_text(encoding="utf-8"), name).documents
    return parsed.plain()


def said(folder, body, others="", models="", version=None):
    """The values that the task Say gets in the first tick."""
    imported(folder, xml(body, others, models, version), version)
    registry, values = treeai.Registry(), []

    @registry.task
    def say(ctx, text: Any = None) -> None:
        values.append(text)

    world = treeai.World(treeai.load(folder / "out", registry=registry))
    world.spawn(brain="Main")
    world.tick(0)
    return values


def load_warnings(folder):
    """What `treeai validate --strict` would fail on."""
    return [warning.message for warning in treeai.load(Path(folder, "out")).warnings]


class Leaves:
    """Leaves that give their results in a cycle, such as "RRS", and log their calls. Those named Is... are instant."""

    def __init__(self, results):
        self.results, self.ticks, self.calls = results, Counter(), []

    def call(self, what, name):
        self.calls.append(f"{what} {name}")
        if what == "halt":
            return None
        self.ticks[name] += 1
        return STATUSES[self.results[name][(self.ticks[name] - 1) % len(self.results[name])]]

    def take(self):
        calls, self.calls = self.calls, []
        return calls

    def register(self, registry):
        for name in self.results:
            registry.task(self._task(name), name=name)

    def _task(self, name):
        call = self.call

        class Long(treeai.Task):
            def enter(self, ctx):
                self._what = "start"

            def tick(self, ctx):
                what, self._what = self._what, "tick"
                return treeai.Status[call(what, name)]

            def exit(self, ctx, outcome):
                if outcome is treeai.Status.INTERRUPTED:
                    call("halt", name)

        return (lambda ctx: call("check", name) == "SUCCESS") if name.startswith("Is") else Long


def run(folder, results, ticks, keys=(), dt=1):
    """The status, the calls and the values of some keys, after each tick."""
    registry, leaves = treeai.Registry(), Leaves(results)
    leaves.register(registry)
    world = treeai.World(treeai.load(Path(folder, "out"), registry=registry))
    brain, log = world.spawn(brain="Main").brain, []
    for _ in range(ticks):
        world.tick(dt)
        values = [brain.blackboard[key] if key in brain.blackboard else world.shared[key] for key in keys]
        log.append((brain.status.name, leaves.take(), values))
    return log
