"""Seeded random games that use every kind of asset, on bodies, and random edits and renames of them."""

import copy
import io
import json
from contextlib import suppress
from random import Random
from types import SimpleNamespace

import treeai
from tests.behavior.random_trees import CHAINS, EVENTS, MODIFIERS, POOLS, REGISTRY, Referee, SeededDrawing
from treeai._assets.loading.analysis import analyze
from treeai._editing.rename import rename
from treeai._editing.rename_record import recorded

BINDING = treeai.Binding(position=("x", "y"), health="hp")
SOURCES = [
    {"Actors": {"team": "other"}},
    {"From": "=marks"},
    {"Formation": {"shape": "wedge", "facing": [9, 9]}},
    {"Ring": {"radius": 3, "count": 3, "follow": True}},
    {"Query": {"generate": {"Grid": {"radius": 1}}, "tests": [{"score": "random()"}], "budget": 4}},
]


def project(seed):
    """Assets as plain data: two random brains, a captain with a plan, and units with random commands."""
    drawing = SeededDrawing(random := Random(seed))
    drawing.assets.append(first := {"behavior_tree": "tree0", "blackboard": {"n": 1}, "shared": {"flag": True}})
    first["root"] = {random.choice(CHAINS): [drawing.node(f"/{i}", 2) for i in range(3)]}
    other = drawing.tree("state_tree", "", 2)
    plan = {"plan": "fight", "with": {"most": "=bag.size"}, "assignee_sources": ["SquadMembers"]}
    plan |= {"target_sources": [SOURCES[0], *random.sample(SOURCES[1:], 2)], "replan_count": "plans"}
    lending = {"on_exit": {"set": {"shared.tokens": "=shared.tokens + 1"}}}
    steps = [{"set": {"shared.tokens": "=shared.tokens - 1"}}, {"wait": random.choice([2, 9])}]
    captain = {
        "state_tree": "captain",
        "blackboard": {"plans": 0, "bag": {"size": 3}, "marks": [], "gold": 0},
        "shared": {"tokens": 2},
        "tasks": [{"for_each": {"in": "=marks", "as": "mark", "do": {"send": {"event": "Seen", "to": "=marks"}}}}],
        "states": [
            {
                "name": "Lead",
                "tasks": [{"RunTacticalAssignmentPlan": plan}, {"max_runs": 1, "set": {"gold": "=gold + 100"}}],
                "states": [
                    {
                        "name": "Lend",
                        "tasks": [lending | {"sequence": steps}],
                        "transitions": [{"outcome": "any", "to": "Mourn"}],
                    },
                    {
                        "name": "Mourn",
                        "tasks": [{"set": {"gold": "=gold + (self.lost.health if self.lost else 0)"}}, {"wait": 1}],
                        "transitions": [{"outcome": "any", "delay": 1, "to": "Lend"}],
                    },
                ],
                "history": True,
                "transitions": [{"event": "Hit", "to": "Rest"}],
            },
            {"name": "Rest", "tasks": [{"wait": 1}], "transitions": [{"outcome": "any", "to": "Lead"}]},
        ],
    }
    commands = [
        {
            "command": name,
            "target": target,
            "score": "random()",
            "blackboard": {"n": 1},
            "run": {"sequence": [drawing.node(f"/{name}", 1), {"wait": 3}]},
        }
        for name, target in (("strike", "actor"), ("go", "location"))
    ]
    return [
        *drawing.assets,
        captain,
        *commands,
        {"command": "smite", "extends": "strike", "cancelable": False},
        {
            "unit": "soldier",
            "properties": {"health": 9, "power": 2},
            "commands": ["strike", "go", "smite"],
            "intents": {"Engage": "strike", "Move": "go"},
        },
        {"capacity_policy": "few", "max_assignees_per_target": 1},
        {
            "plan": "fight",
            "blackboard": {"most": 1},
            "reevaluation_interval": 2,
            "batches": [{"intent": "Engage", "max_assignments": "=most", "commit_for": 2}, {"intent": "Move"}],
        },
    ], other


def text_of(documents):
    return "\n---\n".join(map(json.dumps, [*documents, *POOLS])) + "\n"


def load(text):
    return treeai.load_text({"game.yaml": text}, registry=REGISTRY)


def body(x):
    return SimpleNamespace(x=float(x), y=0.0, hp=5 + x, sprite=object())


class Game:
    """A world with its referee. `step` gives it the same inputs for the same tick, whatever its assets."""

    def __init__(self, world, referee, seed):
        self.world, self.referee, self.seed = world, referee, seed

    @classmethod
    def start(cls, assets, other_brain, seed, engine="compiled"):
        world = treeai.World(assets, seed=seed, engine=engine, on_error="fail", binding=BINDING, policy="few")
        referee = Referee(seed, 0.0)

        def spawn(id, **keys):
            return world.spawn(id, body=body(len(world.actors)), components=[referee], **keys)

        foes = [spawn(f"foe{n}", team="red", brain=brain) for n, brain in enumerate(["tree0", other_brain, None])]
        spawn("dozer", brain="tree0", tick_interval=1.5, side="left")
        keys = {"brain": "captain", "squad": "a", "team": "blue", "properties": {"lost": None}}
        captain = world.spawn("captain", components=[referee], **keys)
        for number in range(4):
            spawn(f"s{number}", unit="soldier", squad="ab"[number == 3], team="blue")
        world.shared["marks"] = captain.brain.blackboard["marks"] = [foe.id for foe in foes[:2]]
        world.tactics.open(
            "s3", "fight", assignee_sources=["SquadMembers"], target_sources=SOURCES[:1], blackboard={"most": 2}
        )
        return cls(world, referee, seed)

    def step(self):
        world = self.world
        random = Random(f"{self.seed} {world.time}")
        someone = random.choice(world.actors)
        match random.randrange(8):
            case 0:
                with suppress(treeai.OrderError, LookupError):  # an edit may have taken the command away
                    world.give_order("s0", "smite", "foe0", queue=True)
            case 1 if fallen := world.actor("foe2"):
                world.shared["fallen"] = world.actor("captain").lost = fallen
                world.remove(fallen)
            case 2:
                world.pause(someone)
            case 3:
                for actor in world.actors:
                    world.resume(actor)
            case 4 | 5:
                world.send(someone, random.choice(EVENTS), {"by": someone})
        world.tick(1)
        return self.seen()

    def seen(self):
        world = self.world
        actors = [
            (a.id, a.unit, a.properties, str(a.order), list(map(str, world.queued_orders(a))), world.tactics.claims(a))
            + ((a.brain.name, a.brain.status, a.brain.state, dict(a.brain.blackboard)) if a.brain else ())
            for a in world.actors
        ]
        return repr((world.shared, actors, list(world.lanes), world.random.getstate()[1][-1]))

    def save(self):
        self.world.save(file := io.StringIO())
        return file.getvalue()

    def restored(self, save, assets, engine="compiled"):
        """A second game from the save that this one has just made."""
        referee = Referee(self.seed, 0.0)
        referee.random.setstate(self.referee.random.getstate())
        referee.entered = copy.deepcopy(self.referee.entered)
        bodies = {actor.id: copy.copy(actor.body) for actor in self.world.actors if actor.body}
        components = {actor.id: [referee] for actor in self.world.actors}
        world = treeai.World.restore(
            io.StringIO(save), assets, engine=engine, bodies=bodies, components=components, binding=BINDING
        )
        return Game(world, referee, self.seed)

    def unpaired(self):
        """An edit may put side by side what excluded each other, so only the pairing of enters and exits is held to."""
        never_exited = [place for places in self.referee.entered.values() for place in places]
        return [*never_exited, *(fault for fault in self.referee.broken if "not entered" in fault)]


def containers(data):
    if isinstance(data, dict | list):
        yield data
        for part in data.values() if isinstance(data, dict) else data:
            yield from containers(part)


def edit_once(documents, random):
    """Delete, copy, move or wrap a node, a state or a transition, or change a modifier, a number or a key."""
    lists = [part for part in containers(documents) if isinstance(part, list) and part and isinstance(part[0], dict)]
    items = random.choice(lists)
    index = random.randrange(len(items))
    item = items[index]
    match random.randrange(10):
        case 0:
            del items[index]
        case 1:
            items.insert(random.randrange(len(items) + 1), copy.deepcopy(item))
        case 2:
            random.shuffle(items)
        case 3:
            items[index] = {random.choice(["sequence", "reactive_selector", "race"]): [item, {"wait": 2}]}
        case 4:
            key = random.choice(list(MODIFIERS))
            item[key] = random.choice(MODIFIERS[key])
        case 5:
            item.pop(random.choice(list(item)))
        case 6:
            items.insert(index, random.choice([{"wait": 2}, {"set": {"n": 5}}, {"name": "New"}, {"to": "S0"}]))
        case 7:
            random.choice(lists).append(items.pop(index))
        case 8:  # by hand, so with no record
            old = random.choice(["gold", "plans", "Lend", "S0", "S1", "tokens"])
            documents[:] = json.loads(json.dumps(documents).replace(old, f"{old}x"))
        case _:
            for part in containers(items):
                for key, value in part.items() if isinstance(part, dict) else ():
                    if type(value) is int and random.random() < 0.5:
                        part[key] = value + 1


def edited(documents, random, load):
    """What `load` gives for the documents after a few edits that leave them valid."""
    assets = load(documents)
    wanted = random.randint(2, 5)
    for _ in range(25):
        attempt = copy.deepcopy(documents)
        edit_once(attempt, random)
        if len(attempt) == len(documents):
            try:
                assets, documents, wanted = load(attempt), attempt, wanted - 1
            except treeai.AssetError:
                continue
        if not wanted:
            break
    return assets


def renamed(text, random, registry=REGISTRY):
    """The text of a project after one to three renames in turn, with their record."""
    for number in range(random.randint(1, 3)):
        analysis = analyze({"game.yaml": text}, registry)
        named = [
            one for one in analysis.index.symbols if one.name_span and one.kind not in ("renames", "actor", "scenario")
        ]
        kind = random.choice(sorted({one.kind for one in named}))
        symbol = random.choice([one for one in named if one.kind == kind])
        result = rename(analysis, symbol, name := f"renamed{number}")
        text = recorded(analysis, result, name, None)["game.yaml"]
    return text
