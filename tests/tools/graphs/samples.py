"""Assets that several tests draw and compare."""

GUARD = """
behavior_tree: guard
blackboard: {intruder: null, home: [0, 0]}
root:
  reactive_selector:
    - name: Flee
      while: self.health < 25
      send: {event: Help, payload: {to: =home, n: 1}}
    - name: Fight
      while: intruder != null
      services: [{log: looking, every: 1s}]
      sequence:
        - wait: 1.5s
          timeout: 5s
        - log: hit
        - Fail
    - parallel: [KeepRunning, {condition: time > 3}]
"""

NPC = """
state_tree: npc
blackboard: {hurt: false}
transitions: [{if: hurt, to: Heal}]
states:
  - name: Calm
    transitions: [{event: Alarm, to: Combat}, {after: 9s, to: Combat}]
    states:
      - {name: Idle, tasks: [{wait: 2}], transitions: [{outcome: success, to: next}]}
      - {name: Move}
  - name: Combat
    if: not hurt
    states:
      - {name: Move, tasks: [{sequence: [Succeed, Fail]}], transitions: [{event: Died, finish: failure}]}
  - name: Heal
"""

SQUAD = """
command: melee
target: actor
run: {sequence: [{wait: 1}, {log: strikes}]}
---
command: shoot
target: actor
---
command: hold
target: location
---
unit: swordsman
properties: {health: 100}
intents: {Intent.Engage: melee, Intent.Hold: hold}
---
unit: archer
intents:
  Intent.Engage: [{if: unit.ammo > 0, command: shoot}, melee]
  Intent: hold
---
capacity_policy: pairs
max_assignees_per_target: 2
rules: [{if: "has_tag(target, 'Boss')", capacity: 4}]
---
plan: combat
batches:
  - {name: Attack, intent: Intent.Engage, target_filters: [{SourceTag: {allowed: [Source.Enemy]}}]}
  - {intent: Intent.Hold, target_filters: [{SourceTag: {blocked: [Source.Enemy]}}]}
---
task: Cheer
parameters: {volume: number}
---
behavior_tree: squad
root:
  sequence:
    - Cheer: {volume: 2}
    - RunTacticalAssignmentPlan:
        plan: combat
        assignee_sources: [SquadMembers]
        target_sources:
          - {Actors: {team: other}, source_tag: Source.Enemy.Seen}
          - Context
---
scenario: skirmish
duration: 2
policy: pairs
mocks: {Cheer: success}
actors: [{id: alpha, brain: squad, squad: a}, {id: bow, unit: archer, squad: a}]
timeline: [{at: 1, actor: bow, move: [1, 1]}]
expect: [{at: 0, actor: alpha, status: running}]
"""

BOSS = """
state_tree: boss
blackboard: {job: stomp, hits: 0, heard: null, rage: 0}
transitions: [{event: Graze, do: {set: {hits: =hits + 1}}}]
states:
  - name: Fight
    history: true
    select: utility
    rescore: 2s
    margin: 0.25
    defer: [Taunt]
    transitions: [{event: Stun, to: Rest, do: [{log: reeling}]}]
    states:
      - name: Slam
        score: 1
        tasks:
          - {name: WindUp, wait: 3s, uninterruptible: true, on_exit: [{log: lowered}]}
          - {subtree: =job, cooldown: {time: [6, 9], group: Heavy}}
      - name: Call
        score: rage
        tasks:
          - sequence:
              - send: {event: Help, to: {Actors: {team: same, within: 30}}}
              - wait_for: {event: Answer, if: event.payload.ok, into: heard}
  - name: Rest
    tasks:
      - utility_selector: {rescore: 4s, margin: 0.5, children: [{score: rage, KeepRunning: }]}
    transitions: [{event: Taunt, to: Fight}]
---
behavior_tree: stomp
root: {sequence: [{log: thud}, KeepRunning]}
"""


def chain(levels, leaf="Succeed"):
    return f"behavior_tree: deep\nroot: {'{sequence: [' * (levels - 1)}{leaf}{']}' * (levels - 1)}"


def nested_states(levels):
    opening = "".join(f"[{{name: S{level}, states: " for level in range(levels))
    return f"state_tree: deep\nstates: {opening}[]{'}]' * levels}"
