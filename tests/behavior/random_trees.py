"""Random behavior trees and state trees, and tasks that misbehave at random and check their own lifecycle."""

import json
import tempfile
from pathlib import Path
from random import Random

import py_trees
from hypothesis import strategies as st

import treeai
from treeai import Status
from treeai._core.runtime.probe import Detail
from treeai._world.world import probe_of, systems_of

CONDITIONS = [
    "n % 2 == 0",
    "n % 3 != 1",
    "random() < 0.7",
    "time < 5",
    "in_state('S1')",
    "shared.flag",
    "6 / (n % 5) > 1",
    "any([n % k == 0 for k in [2, 3, 4] if k != pick([2, 3])])",
]
MODIFIERS = {
    "result": ["success", "failure", "invert"],
    "if": CONDITIONS,
    "while": CONDITIONS,
    "cooldown": [0, 2, [1, 3], {"time": 2, "group": "g"}],
    "uninterruptible": [True],
    "ends_turn": [True],
    "chance": [0.7],
    "max_runs": [1, 3],
    "claim": [
        "token",
        {"pool": "token", "cost": "=n % 3"},
        {"pool": "seat", "target": "=self"},
        {"pool": "seat", "target": {"Actors": {}}},
    ],
    "repeat": [2, "forever"],
    "attempts": [2, "forever"],
    "timeout": [0, 2, "=n % 3", [1, 3]],
}
POOLS = [{"pool": "token", "rest": 1}, {"pool": "seat"}]
CHAINS = ["reactive_selector", "reactive_sequence", "sequence", "selector"]
SIDE_BY_SIDE = ["parallel", "race"]
REORDERED = {"random_selector": "weight", "random_sequence": "weight", "utility_selector": "score"}
RESCORES = [{"rescore": 0}, {"rescore": 2, "margin": 0.5}]
AFTERS = [1, 3, [1, 3]]
DELAYS = [0, 2, [0, 2]]
EVENTS = ["Hit", "Hit.Hard", "Seen"]


class Drawing:
    """A task's `place` is its path from the root. Steps that start with '&' lead to what may run side by side."""

    modifiers = MODIFIERS
    plain = 3  # how much likelier it is to leave out each feature that keeps a tree from sleeping

    def __init__(self, draw):
        self.draw, self.assets = draw, []

    def pick(self, options):
        return self.draw(st.sampled_from(options))

    def count(self, fewest, most):
        return range(self.draw(st.integers(fewest, most)))

    def some(self, options, most):
        return {key: self.pick(options[key]) for key in [self.pick(list(options)) for _ in self.count(0, most)]}

    def tree(self, kind, place, depth):
        name = f"tree{len(self.assets)}"
        self.assets.append(asset := {kind: name, "blackboard": {"n": 1}, "shared": {"flag": True}})
        if kind == "behavior_tree":
            asset["root"] = self.node(place, depth)
        else:
            states = []
            asset |= self.state(place, depth + 1, states, is_root=True)
            asset["evaluators"] = self.services(place, 0)
            for state in (asset, *states):
                state["transitions"] = [self.transition(states) for _ in self.count(0, 2)]
        return name

    def services(self, place, fewest):
        return [self.instant(f"{place}/service{i}") | self.some({"every": [2]}, 1) for i in self.count(fewest, 2)]

    def tidying(self, place):
        return [
            {"Tidy": {"place": place}},
            *(self.pick([{"send": "Seen"}, {"set": {"n": 2}}]) for _ in self.count(0, 1)),
        ]

    def instant(self, place):
        return self.pick(
            [
                {"Act": {"place": place}},
                {"condition": self.pick(CONDITIONS)},
                {"set": {"n": "=n + 1"}},
                {"set": {"shared.flag": "=not shared.flag"}},
                {"send": self.pick(EVENTS)},
                {"send": {"event": self.pick(EVENTS), "delay": self.pick([1, [0, 3]])}},
            ]
        )

    def node(self, place, depth):
        node = self.bare_node(place, depth) | self.some(self.modifiers, 2)
        node |= self.pick([*[{}] * self.plain, {"uninterruptible": True}, {"on_exit": self.tidying(place)}])
        return node | {"services": self.services(place, 1)} if self.pick(range(10)) == 9 else node

    def bare_node(self, place, depth):
        leaves = ["Work", "Work", "Steps", "Theirs", "instant", "instant", "wait", "wait_for"]
        others = [*CHAINS, *CHAINS, *SIDE_BY_SIDE, *REORDERED, "Restless", "for_each", "behavior_tree", "state_tree"]
        kind = self.pick(leaves + others if depth > 0 else leaves)
        if kind == "wait_for":
            return {kind: {"event": self.pick(EVENTS), **self.some({"if": CONDITIONS}, 1)}}
        if kind in leaves:
            special = {"wait": lambda: {"wait": self.pick([1, [0, 3]])}, "instant": lambda: self.instant(place)}
            return special[kind]() if kind in special else {kind: {"place": place}}
        if kind == "for_each":
            body = self.node(place, depth - 1)
            marking = {"in": {"Actors": {}}, "do": {"sequence": [{"set": {"item.marked": "=n"}}, body]}}
            return {kind: self.pick([{"in": [1, 2], "do": body}, marking])}
        if kind.endswith("_tree"):
            keys = self.some({self.pick(["with", "link"]): [None]}, 1)
            passed = {key: {"n": "n" if key == "link" else "=n + 1"} for key in keys}
            name = self.tree(kind, place, depth - 1)
            if self.pick([False, True]):
                name = f"='{name}' if n % 2 else '{self.tree('behavior_tree', place, 0)}'"
            return {"subtree": {"tree": name, **passed}}
        mark = "&" * (kind in (*SIDE_BY_SIDE, "Restless"))
        children = [self.node(f"{place}/{mark}{i}", depth - 1) for i in self.count(2, 3)]
        if kind in REORDERED:
            children = [child | {REORDERED[kind]: self.pick([1, 0, "=n % 3"])} for child in children]
        options = {"parallel": [{}, {"succeed": "any"}, {"succeed": 2}], "utility_selector": [{}, *RESCORES]}
        return {kind: {"children": children, **self.pick(options.get(kind, [{}]))}}

    def state(self, place, depth, states, is_root=False):
        tasks = [self.node(f"{place}/&{i}", min(depth - 1, 1)) for i in self.count(0, 2)]
        state = {"tasks": [task | self.some({"background": [True, False]}, 1) for task in tasks]}
        state |= self.some({"complete": ["any"], "select": ["random", "utility", "self"]}, 1)
        state |= self.pick(
            [*[{}] * self.plain, {"history": True}, {"defer": ["Hit"]}, {"select": "utility", **RESCORES[0]}]
        )
        if not is_root:
            state |= self.some({"score": ["n % 3", "random()"]}, 1)
            state |= {"name": f"S{len(states)}", **self.some({"if": CONDITIONS}, 1)}
            states.append(state)
        children = self.count(2, 3) if is_root else self.count(0, 2 * (depth > 1))
        state["states"] = [self.state(f"{place}/&states/{i}", depth - 1, states) for i in children]
        return state

    def transition(self, states):
        triggers = {"outcome": ["any", "success", "failure"], "event": EVENTS, "if": CONDITIONS, "after": AFTERS}
        options = {"delay": DELAYS, "priority": [1, -1], "reenter": [True, False], "do": [{"set": {"n": "=n + 1"}}]}
        ends = [*({"to": state["name"]} for state in states), {"finish": "success"}, {"do": {"send": "Seen"}}]
        return self.some(triggers, 2) | self.some(options, 1) | self.pick(ends)


class SeededDrawing(Drawing):
    """Draws from a `Random`, which is quicker than Hypothesis and does not favour small trees."""

    def __init__(self, random):
        self.random, self.assets = random, []

    def pick(self, options):
        return self.random.choice(options)

    def count(self, fewest, most):
        return range(self.random.randint(fewest, most))


def mappings(data):
    if isinstance(data, dict):
        yield data
    for part in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from mappings(part)


@st.composite
def projects(draw, kind):
    """Assets as plain data. The brain is `tree0`."""
    drawing = Drawing(draw)
    if kind == "behavior_tree":  # a lone leaf would show little
        drawing.assets.append(asset := {kind: "tree0", "blackboard": {"n": 1}, "shared": {"flag": True}})
        asset["root"] = {drawing.pick(CHAINS): [drawing.node(f"/{i}", 2) for i in drawing.count(2, 3)]}
    else:
        drawing.tree(kind, "", 2)
    return drawing.assets


def load(documents, registry):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "random.yaml")
        path.write_text("\n---\n".join(map(json.dumps, [*documents, *POOLS])), encoding="utf-8")
        return treeai.load(path, registry=registry)


def exclude_each_other(first, second):
    steps = next((pair for pair in zip(first.split("/"), second.split("/"), strict=False) if len(set(pair)) > 1), None)
    return steps is None or not steps[0].startswith("&")


class Referee:
    """Logs the calls of one world's tasks, picks their results and their mischief, and notes every broken rule."""

    def __init__(self, seed, mischief, patience=2, naps=0):
        self.results = [*[Status.RUNNING] * patience, Status.SUCCESS, Status.FAILURE]
        self.naps = naps  # how likely a call is to ask for sleep
        self.random, self.mischief = Random(seed), mischief
        self.calls, self.broken = [], []
        self.entered = {}  # the places of each actor's running tasks
        self.stopped = set()  # the actors whose brains may only exit, for the rest of this tick
        self.raises = False
        self.callers = []  # one task's mischief may call another actor's exit

    def call(self, ctx, verb, place):
        self.calls.append((ctx.time, ctx.actor.id, verb, place))
        entered = self.entered.setdefault(ctx.actor.id, [])
        if verb in ("enter", "tick", "act") and (ctx.actor.removed or ctx.actor in self.stopped):
            self.broken.append(f"{verb} {place} in a brain that was stopped")
        if verb == "enter":
            self.broken += [f"{place} entered before {old} exited" for old in entered if exclude_each_other(place, old)]
            entered.append(place)
        elif verb not in ("act", "tidy") and place not in entered:
            self.broken.append(f"{verb} {place}, which is not entered")
        elif verb.startswith("exit"):
            entered.remove(place)

    def misbehave(self, ctx):
        if self.random.random() >= self.mischief:
            return
        deed, victim = self.random.randrange(8), self.random.choice([*ctx.world.actors, ctx.actor])
        if deed < 3:
            self.stopped |= {ctx.actor} if self.raises and ctx.actor is self.callers[0] else set()
            raise ValueError("mischief")
        if deed == 3:
            ctx.world.remove(victim)
        elif deed == 4:
            self.stopped |= {victim} if victim is self.callers[0] else set()
            victim.brain.restart()
        elif deed == 5 and len(self.entered) < 5:
            spawn(ctx.world, self)
        else:
            ctx.send(self.random.choice(EVENTS), victim)

    def step(self, ctx, verb, place):
        self.call(ctx, verb, place)
        self.callers.append(ctx.actor)
        try:
            self.misbehave(ctx)
        finally:
            self.callers.pop()
        if self.naps and self.random.random() < self.naps:
            ctx.sleep(self.random.choice([0, 0.3, 1]))
        return self.random.choice(self.results)


def spawn(world, referee):
    return world.spawn(brain="tree0", components=[referee])


def step(ctx, verb, place):
    return ctx.actor.components[0].step(ctx, verb, place)


REGISTRY = treeai.Registry()


@REGISTRY.task
def act(ctx: treeai.Context, place: str) -> bool | Status:
    return step(ctx, "act", place) is Status.RUNNING or ctx.fail(f"{place} gave up")


@REGISTRY.task
def tidy(ctx: treeai.Context, place: str) -> None:
    step(ctx, "tidy", place)


@REGISTRY.task
class Work(treeai.Task):
    place: str

    def enter(self, ctx):
        step(ctx, "enter", self.place)

    def tick(self, ctx):
        return step(ctx, "tick", self.place)

    def exit(self, ctx, outcome):
        step(ctx, f"exit {outcome.value}", self.place)


@REGISTRY.task
def steps(ctx: treeai.Context, place: str):
    try:
        status = step(ctx, "enter", place)
        while status is Status.RUNNING:
            yield
            status = step(ctx, "tick", place)
        return status
    finally:
        step(ctx, "exit", place)


@REGISTRY.task
class Theirs(py_trees.behaviour.Behaviour):
    def __init__(self, name, ctx, place: str):
        super().__init__(name)
        self.ctx, self.place = ctx, place

    def initialise(self):
        self.first = step(self.ctx, "enter", self.place)

    def update(self):
        status, self.first = self.first or step(self.ctx, "tick", self.place), None
        return py_trees.common.Status[status.name]

    def terminate(self, new_status):
        step(self.ctx, f"exit {new_status.value}", self.place)


@REGISTRY.control
class Restless(treeai.Control):
    """Ticks and interrupts its children as it pleases, and may finish while they run."""

    def tick(self, ctx):
        ctx.random.choice(self.children).interrupt()
        for child in ctx.random.sample(self.children, 2):
            child.tick()
        return ctx.random.choice([Status.RUNNING, Status.RUNNING, Status.SUCCESS])


def play(assets, seed, *, engine, on_error, mischief, traced=False, switch_at=None, followed=()):
    """Runs two actors for a while and closes their world. Returns the referee, and all else that could be seen."""
    referee, seen = Referee(seed, mischief), []
    referee.raises = on_error == "raise"
    world = treeai.World(assets, seed=seed, engine=engine, on_error=on_error, turn_based=seed % 4 == 3)
    if traced:
        probe_of(world).attach(lambda happening: seen.append(_described(happening)), Detail.VISITS)
    spawn(world, referee), spawn(world, referee)
    detach = probe_of(world).attach(id)
    for tick in range(13):
        referee.stopped.clear()
        detach()
        detach = probe_of(world).attach(id, following=world.actors[:1] if tick in followed else ())
        for actor in world.actors if tick == switch_at else ():
            actor.brain.as_py_trees()
        try:
            world.tick(1) if tick < 12 else world.close()
        except treeai.RunError as error:
            seen.append(str(error))
        for actor in world.actors:
            seen.append((actor.id, actor.brain.status, actor.brain.state, dict(actor.brain.blackboard)))
        for name, places in referee.entered.items():
            if places and not (world.actor(name) and world.actor(name).brain.status is Status.RUNNING):
                referee.broken.append(f"{places} of {name} never exited")
    if systems_of(world).claims.rooms.holds:
        referee.broken.append("a claim was never given back")
    return referee, [*seen, *map(str, world.diagnostics), world.random.random()]


def _described(happening):
    match type(happening).__name__:
        case "Ticked":
            made = [
                (one, runner.call, *found) for own in happening.brain_decisions.values() for one, runner, *found in own
            ]
            return {actor.id: list(visits) for actor, visits in happening.brains.items()}, made
        case "StateChanged":
            return (happening.actor.id, happening.before, happening.after, happening.cause)
    return type(happening).__name__
