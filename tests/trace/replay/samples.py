"""A small world that puts something in every section of a recording."""

import treeai
from treeai._trace.replay.recording import RecordingReader

ASSETS = """
state_tree: leader
blackboard: {alarms: 0}
states:
  - name: Calm
    tasks: [{log: all quiet}, KeepRunning]
    transitions: [{event: Alarm, to: Fight}]
  - name: Fight
    tasks:
      - set: {alarms: =alarms + 1}
      - RunTacticalAssignmentPlan:
          plan: attack
          assignee_sources: [SquadMembers]
          target_sources: [{Actors: {team: other}}, {Targets: [{position: [5, 5]}]}]
    transitions: [{after: 2, to: Calm}]
---
behavior_tree: wolf
blackboard: {steps: 0}
root:
  reactive_selector:
    - {name: Flee, while: self.health < 50, KeepRunning: {}}
    - sequence: [{set: {steps: =steps + 1}}, {subtree: rest}]
---
behavior_tree: rest
root: {wait: 1}
---
plan: attack
reevaluation_interval: 1
batches: [{name: Hunt, intent: Intent.Engage}]
---
command: bite
target: actor
run: KeepRunning
---
unit: dog
intents: {Intent.Engage: bite}
---
capacity_policy: one
max_assignees_per_target: 1
"""


def hunt(assets, **options):
    world = treeai.World(assets, policy="one", lanes={"count": 2}, **options)
    world.spawn("chief", brain="leader", team="blue", squad="pack", position=(10, 10))
    for id, y in (("rex", 20), ("fido", 30)):
        world.spawn(id, unit="dog", team="blue", squad="pack", position=(10, y))
    world.spawn(
        "wolf", brain="wolf", team="red", side="right", position=(50, 60), properties={"health": 80, "power": 5}
    )
    return world


def play(world):
    """Five ticks of a second. The alarm is heard at 2 s, the wolf is hurt at 3 s, and the fight is over at 4 s."""
    world.tick(1)
    world.send("chief", "Alarm", {"loud": True})
    world.tick(1)
    world.actor("wolf").health, world.actor("wolf").position, world.shared["score"] = 40, (45.5, 60), 1
    world.tick(1)
    world.tick(1)
    world.remove("fido")
    world.tick(1)


def frames_of(path):
    return list(RecordingReader(path).frames())


def happenings_of(path, kind):
    return [entry for frame in frames_of(path) for entry in frame.get("happenings", ()) if entry["kind"] == kind]


def extent_of(path):
    """The time of its last frame, and whether its recorder was closed."""
    tape = RecordingReader(path)
    return [frame["time"] for frame in tape.frames()][-1], tape.complete


def crowd(load):
    """200 actors, each with a state tree of 150 nodes whose running leaf is near its end."""
    checks = ", ".join(f"{{condition: hunger > {level}}}" for level in range(10, 16))
    ideas = [f"{{name: Idea {number}, sequence: [{checks}]}}" for number in range(20)]
    last = "{name: Carry on, sequence: [{set: {hunger: 1}}, {log: off we go}, {name: Last leaf, KeepRunning: }]}"
    tree = f"""
state_tree: villager
blackboard: {{hunger: 0, coins: 12}}
states:
  - {{name: Sleep, tasks: [{{wait: 5}}], transitions: [{{after: 1, to: Work}}]}}
  - name: Work
    tasks: [{{selector: [{", ".join([*ideas, last])}]}}]
    transitions: [{{event: Alarm, to: Flee}}, {{if: hunger > 50, to: Sleep}}]
  - {{name: Flee, tasks: [{{log: help}}, {{wait: 2}}], transitions: [{{outcome: any, finish: success}}]}}
"""
    world = treeai.World(load(tree))
    for number in range(200):
        position = (number % 20 * 5, number // 20 * 6)
        world.spawn(f"Old Tom {number}", brain="villager", team=("north", "south")[number % 2], position=position)
    return world


def sixteen_lanes(load, height):
    world = treeai.World(load(ASSETS), bounds=[[0, 0], [100, height]], lanes={"count": 16, "axis": "x"})
    for lane in range(16):
        for side, share in (("left", 0.2), ("right", 0.8)):
            power = 1250 if (lane, side) == (3, "left") else 20 + lane + 20 * (side == "right")
            position = ((lane + 0.5) * 100 / 16, share * height)
            world.spawn(brain="rest", side=side, position=position, properties={"power": power})
    return world
