"""Random trees beside the same trees in stock py_trees, with nothing of treeai's in them.

Stock py_trees enters a new branch before it stops the old one, and terminates finished leaves again. So each tick
compares the result, the leaves that were ticked, in order, and the leaves that were left running.
"""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from py_trees import behaviour, common, composites, decorators

import treeai
from tests.behavior.random_trees import load

TICKS = 15
COMPOSITES = {
    "sequence": lambda children: composites.Sequence("", memory=True, children=children),
    "selector": lambda children: composites.Selector("", memory=True, children=children),
    "reactive_sequence": lambda children: composites.Sequence("", memory=False, children=children),
    "reactive_selector": lambda children: composites.Selector("", memory=False, children=children),
    "parallel": lambda children: composites.Parallel("", common.ParallelPolicy.SuccessOnAll(), children),
}
RESULTS = {
    "invert": decorators.Inverter,
    "success": decorators.FailureIsSuccess,
    "failure": decorators.SuccessIsFailure,
}
MODIFIERS = st.fixed_dictionaries(
    {},
    optional={
        "attempts": st.integers(1, 3),
        "repeat": st.integers(1, 3),
        "while": st.sampled_from(["time % 3", "time % 5"]),
        "result": st.sampled_from(list(RESULTS)),
    },
)


@st.composite
def nodes(draw, place="n", depth=3):
    """What a reactive composite ticks again is instant, hosted or keeps running: other tasks would displace."""
    kind = draw(st.sampled_from([*COMPOSITES, "Leaf", "Leaf"])) if depth else "Leaf"
    modifiers = draw(st.one_of(st.just({}), MODIFIERS))
    if kind == "Leaf":
        return {draw(st.sampled_from(["Long", "Instant"])): {"place": place}, **modifiers}
    children = [draw(nodes(f"{place}{index}", depth - 1)) for index in range(draw(st.integers(1, 3)))]
    if kind.startswith("reactive"):
        children[:-1] = [draw(holding(f"{place}{index}")) for index in range(len(children) - 1)]
    return {kind: children, **modifiers}


def holding(place):
    leaves = [{"Instant": {"place": place}}, {"Endless": {"place": place}, "while": "time % 5 > 2"}]
    hosted = {"Hosted": {"place": place}}
    leaves += [hosted, {"sequence": [hosted, {"Endless": {"place": f"{place}e"}}]}]
    return st.sampled_from([*leaves, *(leaf | {"result": "invert"} for leaf in leaves)])


class Script:
    def __init__(self, seed):
        self.seed, self.time, self.ticked, self.running = seed, 0, [], set()

    def result(self, kind, place):
        self.ticked.append(place)
        names = {"Instant": ["SUCCESS", "FAILURE"], "Endless": ["RUNNING"], "Long": ["SUCCESS", "FAILURE", "RUNNING"]}
        return Random(f"{self.seed} {place} {self.time}").choice(names[kind])

    def play(self, tick):
        log = []
        for time in range(1, TICKS):
            self.time, self.ticked = time, []
            log.append((tick().name, self.ticked, set(self.running)))
        return log


REGISTRY = treeai.Registry()


@REGISTRY.task
def instant(ctx: treeai.Context, place: str) -> treeai.Status:
    return treeai.Status[ctx.actor.components[0].result("Instant", place)]


@REGISTRY.task
class Long(treeai.Task):
    place: str

    def enter(self, ctx):
        ctx.actor.components[0].running.add(self.place)

    def tick(self, ctx):
        return treeai.Status[ctx.actor.components[0].result(type(self).__name__, self.place)]

    def exit(self, ctx, outcome):
        ctx.actor.components[0].running.remove(self.place)


@REGISTRY.task
class Endless(Long):
    pass


class StockLeaf(behaviour.Behaviour):
    def __init__(self, kind, place, script):
        super().__init__(place)
        self.kind, self.script = kind, script

    def initialise(self):
        self.script.running.add(self.name)

    def update(self):
        return common.Status[self.script.result(self.kind, self.name)]

    def terminate(self, new_status):
        self.script.running.discard(self.name)


@REGISTRY.task
def hosted(ctx: treeai.Context, place: str) -> behaviour.Behaviour:
    return StockLeaf("Long", place, ctx.actor.components[0])


def stock(node, script):
    kind, body = next(iter(node.items()))
    if kind in COMPOSITES:
        tree = COMPOSITES[kind]([stock(child, script) for child in body])
    else:
        tree = StockLeaf(kind.replace("Hosted", "Long"), body["place"], script)
    if "attempts" in node:
        tree = decorators.Retry("", tree, node["attempts"])
    if "repeat" in node:
        tree = decorators.Repeat("", tree, node["repeat"])
    if "while" in node:
        tree = decorators.EternalGuard("", tree, lambda: bool(eval(node["while"], {"time": script.time})))
        tree.blackboard.unregister()
    return RESULTS[node["result"]]("", tree) if "result" in node else tree


def ours(assets, engine, script):
    world = treeai.World(assets, engine=engine)
    npc = world.spawn(brain="main", components=[script])
    return script.play(lambda: world.tick(1) or npc.brain.status)


@settings(max_examples=settings.default.max_examples * 6 // 10)
@given(root=nodes(), seed=st.integers(0, 2**16))
def test_a_tree_does_what_it_does_in_stock_py_trees(root, seed):
    script = Script(seed)
    tree = stock(root, script)
    expected = script.play(lambda: tree.tick_once() or tree.status)
    assets = load([{"behavior_tree": "main", "root": root}], REGISTRY)
    assert ours(assets, "compiled", Script(seed)) == expected
    assert ours(assets, "py_trees", Script(seed)) == expected


class Logged(behaviour.Behaviour):
    def __init__(self, name, ctx, starts_at: float = 0):
        super().__init__(name)
        self.ctx, self.starts_at = ctx, starts_at

    def update(self):
        if self.ctx.time < self.starts_at:
            return common.Status.FAILURE
        self.ctx.actor.log.append(f"tick {self.name}")
        return common.Status.RUNNING

    def terminate(self, new_status):
        if new_status is common.Status.INVALID:
            self.ctx.actor.log.append(f"stop {self.name}")


@pytest.mark.parametrize(
    ("guard", "switch"), [({}, ["tick Flee", "stop Work"]), ({"if": "time >= 3"}, ["stop Work", "tick Flee"])]
)
def test_a_behaviour_that_begins_a_branch_is_ticked_first_unless_it_has_a_guard(engine, registry, guard, switch):
    registry.task(Logged)
    branches = [{"Logged": {"starts_at": 3}, "name": "Flee", **guard}, {"Logged": {}, "name": "Work"}]
    world = treeai.World(
        load([{"behavior_tree": "main", "root": {"reactive_selector": branches}}], registry), engine=engine
    )
    npc = world.spawn(brain="main", properties={"log": []})
    for _ in range(3):
        world.tick(1)
    assert npc.log == ["tick Work", "tick Work", *switch]
