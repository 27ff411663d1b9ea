"""A world of one actor whose tasks follow scripts.

A, B, C and D are long tasks, and X, Y and Z instant ones. A script has a letter a tick, and repeats its last:
R(unning), S(uccess), F(ailure) or E(xception). In a tick's log, `+A` is an enter, `A` a tick, `-A` an exit that
finished and `!A` one that was interrupted. The brain's result comes last.
"""

from functools import partial

import pytest

import treeai
from treeai import Status

RESULTS = {"R": Status.RUNNING, "S": Status.SUCCESS, "F": Status.FAILURE}


class Rig:
    def __init__(self, load, registry, engine):
        self._load, self._engine = load, engine
        self.calls, self.scripts = [], {}
        self.hooks = {}  # by call: a function of the context
        for name in "ABCD":
            registry.task(self._long(name), name=name)
        for name in "XYZ":
            registry.task(partial(self._result, name), name=name)

    def call(self, call, ctx):
        self.calls.append(call)
        self.hooks.get(call, id)(ctx)

    def _result(self, name, ctx):
        self.call(name, ctx)
        script = self.scripts.get(name, "R" if name in "ABCD" else "S")
        self.scripts[name] = script[1:] or script
        if script[0] == "E":
            raise ValueError(f"{name} broke")
        return RESULTS[script[0]]

    def _long(self, name):
        rig = self

        class Scripted(treeai.Task):
            def enter(self, ctx):
                rig.call(f"+{name}", ctx)

            def tick(self, ctx):
                return rig._result(name, ctx)

            def exit(self, ctx, outcome):
                rig.call(f"{'!' if outcome is Status.INTERRUPTED else '-'}{name}", ctx)

        return Scripted

    def start(self, text, on_error="raise", seed=0, turn_based=False, **scripts):
        """The brain is the tree named `main`."""
        self.scripts = scripts
        self.world = treeai.World(
            self._load(text), engine=self._engine, on_error=on_error, seed=seed, turn_based=turn_based
        )
        self.npc = self.world.spawn("npc", brain="main", properties={"health": 100})
        self.blackboard = self.npc.brain.blackboard
        return self

    def node(self, root, blackboard="{go: true, n: 0}", more="", **options):
        return self.start(f"behavior_tree: main\nblackboard: {blackboard}\nroot: {root}\n{more}", **options)

    def states(self, body, blackboard="{go: true, n: 0}", more="", **options):
        return self.start(f"{{state_tree: main, blackboard: {blackboard}, {body}}}\n{more}", **options)

    def taken(self):
        calls, self.calls = self.calls, []
        return " ".join(calls)

    def tick(self, dt=1, **keys):
        self.blackboard.update(keys)
        self.world.tick(dt)
        return f"{self.taken()} = {self.npc.brain.status.name[0]}".strip()

    def ticks(self, count, dt=1):
        return " | ".join(self.tick(dt) for _ in range(count))

    def path(self, count=1, dt=1, **keys):
        """The active state after each of some ticks."""
        return " ".join(self.tick(dt, **keys) and str(self.npc.brain.state) for _ in range(count))

    def send(self, event, **payload):
        self.world.send(self.npc, event, payload)
        return self


@pytest.fixture
def rig(load, registry, engine):
    return Rig(load, registry, engine)
