# A world on bound bodies, with a formation, queued orders, history, deferred events and pauses.
state_tree: drover
blackboard: {gold: 0, legs: 0, errand: forage, fallen: null, goal: [0, 40]}
shared: {tolls: 0, lamps: 2}
states:
  - name: Travel
    history: true
    tasks:
      - RunTacticalAssignmentPlan:
          plan: file_out
          assignee_sources: [SquadMembers]
          target_sources: [{Formation: {shape: wedge, spacing: 2, facing: =goal}}]
    transitions:
      - {event: Toll, do: {set: {shared.tolls: =shared.tolls + 1}}}
      - {event: Storm, if: fallen != null, to: Shelter}
    states:
      - name: Road
        tasks:
          - {max_runs: 1, set: {gold: =gold + 100}, result: success}
          - wait: 2s
        transitions: [{outcome: success, to: Ford}]
      - name: Ford
        tasks:
          - on_exit: {set: {shared.lamps: =shared.lamps + 1}}
            sequence:
              - set: {shared.lamps: =shared.lamps - 1}
              - subtree: =errand
              - set: {legs: =legs + 1}
        transitions: [{outcome: any, to: Road}]
  - name: Shelter
    defer: [Toll]
    tasks: [{wait: 3s, uninterruptible: true}]
    transitions: [{outcome: any, to: Travel}]
---
behavior_tree: forage
blackboard: {found: 0}
root:
  for_each:
    in: [1, 2, 3]
    do:
      timeout: 5s
      sequence:
        - wait: 1.5s
        - set: {found: =found + item}
---
behavior_tree: peddler
blackboard: {sales: 0, calls: 0}
root:
  parallel:
    - repeat: forever
      selector:
        - {cooldown: {time: 4s, group: trade}, set: {sales: =sales + 1}}
        - wait: 1s
    - repeat: forever
      sequence:
        - wait_for: Call
        - set: {calls: =calls + 1}
---
plan: file_out
batches: [{intent: Intent.File, keep_bonus: 5, commit_for: 1s}]
---
command: keep_place
target: location
score: -distance(unit, target)
run: {sequence: [{MoveTo: {to: =target}}, KeepRunning]}
---
unit: mule
properties: {speed: 2, load: 3}
commands: [keep_place, walk]
intents: {Intent.File: keep_place}
