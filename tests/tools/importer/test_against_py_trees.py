"""Random trees in py_trees' XML, run by py_trees' own parser and after an import.

Where the two differ, the import must have warned that a long task interrupts a later child, and py_trees must agree
once that one rule is changed. So a warning excuses only the difference that it names.
"""

import os
import random
from collections import Counter
from itertools import count
from types import SimpleNamespace

import py_trees
import pytest
from py_trees.common import Status
from py_trees.parsers.behaviour_tree_xml import parse_behaviour_tree_xml
from py_trees.ports import BehaviourWithPorts, PortInformation

import treeai
from treeai._tools.importer.importing import import_xml

pytestmark = pytest.mark.usefixtures("clear_blackboard")

SEEDS = int(os.environ.get("IMPORT_SEEDS", "30"))
TICKS = 20
STATUSES = {"S": Status.SUCCESS, "F": Status.FAILURE, "R": Status.RUNNING}
COMPOSITES = [
    *(f"{tag}{memory}" for tag in ("Sequence", "Selector", "fallback") for memory in ("", ' memory="True"')),
    *['Sequence memory="false"', 'Selector memory="0"'] * 3,
    "Parallel",
    *(f'Parallel policy="{policy}"' for policy in ("success_on_all", "success_on_one", "all")),
]
DECORATORS = [
    *("Inverter", "inverter", "PassThrough", "Count", "Timeout duration='1.5'", "Timeout duration='{n}.5'"),
    *("FailureIsRunning", "FailureIsSuccess", "RunningIsFailure", "RunningIsSuccess"),
    *("SuccessIsFailure", "SuccessIsRunning", "Repeat num_success='{n}'", "Retry num_failures='{n}'"),
    *("Repeat num_success='{{times}}'", "Retry num_failures='{{times}}'"),
    *(f"Condition status='{status}'" for status in ("SUCCESS", "failure", "Running", "INVALID")),
    *("OneShot policy='ON_COMPLETION'", "OneShot policy='on_successful_completion'"),
]


def random_xml(seed):
    """Three trees, of which each may call the later ones. Leaves pass numbers on through keys."""
    rng = random.Random(seed)
    ids = count()

    def node(depth, tree):
        roll, id = rng.random(), next(ids)
        name = f' name="n{id}"' * (rng.random() < 0.3 and tree == 0)
        if depth == 0 or roll < 0.12:
            if tree < 2 and rng.random() < 0.2:
                ports = rng.sample(['a="{b}"', 'b="{a}"', 'times="{times}"'], rng.randint(0, 2))
                return f'<SubTree ID="T{rng.randint(tree + 1, 2)}" name="call{id}" {" ".join(ports)}/>'
            tag, letters = rng.choice([("Act", "SFRR"), ("Check", "SSF")])
            script = "".join(rng.choices(letters, k=rng.randint(1, 5)))
            ports = [f' {port}="{{{rng.choice("ab")}}}"' for port in ("given", "out") if rng.random() < 0.4]
            return f'<{tag} label="L{id}" script="{script}"{"".join(ports)}/>'
        is_decorator = roll < 0.45 and depth < 4
        start = rng.choice(DECORATORS if is_decorator else COMPOSITES).format(n=rng.randint(0, 3))
        size = 1 if is_decorator else rng.choice([0, 1, 2, 2, 2, 3, 3, 3, 4])
        children = "\n".join(node(depth - 1, tree) for _ in range(size))
        return f"<{start}{name}>\n{children}\n</{start.split()[0]}>"

    trees = (f'<BehaviorTree ID="T{n}" times="{rng.randint(0, 3)}">{node(4 - n, n)}</BehaviorTree>' for n in range(3))
    return f'<root main_tree_to_execute="T0">{"".join(trees)}</root>'


def stubs(log, on_entry=lambda leaf: None):
    class Check(BehaviourWithPorts, register=False):
        """Its result depends on how often it was entered and ticked, so that a restart shows."""

        INPUT_PORTS = {"given": PortInformation(int, required=False)}  # noqa: RUF012
        OUTPUT_PORTS = {"out": PortInformation(int, required=False)}  # noqa: RUF012

        def __init__(self, name: str, label: str, script: str, **kwargs):
            super().__init__(name, **kwargs)
            self.label, self.script, self.turns = label, script, 0

        def initialise(self):
            log.append((self.label, "enters with", self.get_input("given", -1)))

        def update(self):
            self.turns += 1
            self._set_output("out", self.turns)
            log.append((self.label, letter := self.script[self.turns % len(self.script)]))
            return STATUSES[letter]

    class Act(Check, register=False):
        def initialise(self):
            on_entry(self)
            super().initialise()

    return {"Check": Check, "Act": Act}


def displace(leaf):
    """treeai's rule: as a long task enters, it interrupts the later children of each ancestor without memory."""
    while leaf.parent:
        if not getattr(leaf.parent, "memory", True):
            for later in leaf.parent.children[leaf.parent.children.index(leaf) + 1 :]:
                if later.status is Status.RUNNING:
                    later.stop(Status.INVALID)
        leaf = leaf.parent


def in_py_trees(path, monkeypatch, **options):
    py_trees.blackboard.Blackboard.clear()
    log = []
    tree = py_trees.trees.BehaviourTree(parse_behaviour_tree_xml(str(path), node_registry=stubs(log, **options)))
    monkeypatch.setattr(py_trees.decorators, "time", SimpleNamespace(monotonic=lambda: tree.count))
    for _ in range(TICKS):
        tree.tick()
        log.append(tree.root.status.name)
    return log


def in_treeai(folder):
    log = []
    registry = treeai.Registry()
    for name, behaviour in stubs(log).items():
        registry.task(behaviour, instant=name == "Check")
    assets = treeai.load(folder, registry=registry)
    assert not assets.warnings
    with treeai.World(assets) as world:
        brain = world.spawn(brain="T0").brain
        for _ in range(TICKS):
            world.tick(1)
            log.append(brain.status.name)
    return log


def test_random_trees_run_alike_or_differ_only_as_the_import_warned(tmp_path, monkeypatch):
    tally = Counter()
    for seed in range(SEEDS):
        path = tmp_path / f"{seed}.xml"
        path.write_text(random_xml(seed))
        imported = import_xml([path], tmp_path / str(seed), dialect="py_trees")
        ours = in_treeai(tmp_path / str(seed))
        if ours == in_py_trees(path, monkeypatch):
            tally["alike"] += 1
        else:
            assert any("interrupts a later running child" in one.message for one in imported.warnings), seed
            assert ours == in_py_trees(path, monkeypatch, on_entry=displace), seed
            tally["differ as warned"] += 1
    print(dict(tally))
    assert tally["alike"] > 0.7 * SEEDS and tally["differ as warned"]
