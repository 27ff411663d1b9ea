# The assets of save.json. Between them they keep every built-in that has state running. Never change either file.
command: attack
target: actor
score: -distance(unit, target)
blackboard: {blows: 0}
run:
  sequence:
    - {wait: [0.2, 0.6], cooldown: 0.3}
    - set: {blows: =blows + 1, shared.blows: =shared.blows + 1}
    - wait: 0.4
---
command: cover
target: location
score: -distance(unit, target)
---
unit: soldier
tags: [Role.Melee]
properties: {power: 3}
intents: {Engage: attack, Hide: cover}
---
capacity_policy: pairs
max_assignees_per_target: 2
---
plan: fight
reevaluation_interval: 0.4
batches: [{intent: Engage, max_assignments: 2}, {intent: Hide}]
---
behavior_tree: errand
blackboard: {pause: 0, total: 0}
root:
  sequence:
    - {set: {total: =total + 1}, max_runs: 40, chance: 0.9}
    - wait: =pause
---
behavior_tree: juggler
blackboard: {total: 0, beats: 0, pauses: [0.3, 0.2, 0.5], spot: null}
root:
  services: [{set: {beats: =beats + 1}, every: 0.3}]
  parallel:
    - repeat: forever
      result: success
      attempts: 5
      for_each: {in: =pauses, as: pause, do: {subtree: {tree: errand, with: {pause: =pause}, link: {total: total}}}}
    - repeat: forever
      random_sequence: [{wait: 0.7}, {wait: [0.1, 0.9]}, {ChooseSpawnLocation: {into: spot}}]
    - attempts: forever
      timeout: 1.1
      utility_selector: [{wait: 0.6, result: failure, score: random()}, {KeepRunning: {}, score: 0.2}]
    - repeat: forever
      race: [{wait: 5}, {random_selector: [{wait: 1.3}, {wait: 0.9}]}]
    - repeat: forever
      sequence: [{wait: 0.8}, {send: {event: Noise, to: captain, payload: {loud: =beats, from: =self}}}]
---
state_tree: captain
blackboard: {looks: 0, plans: 0, heard: 0}
shared: {blows: 0}
evaluators: [{set: {looks: =looks + 1}, every: 0.5}]
tasks:
  - RunTacticalAssignmentPlan:
      plan: fight
      assignee_sources: [SquadMembers]
      target_sources:
        - Actors: {team: other}
        - Query:
            generate: {Ring: {radius: 4, count: 9}}
            tests: [{score: random()}]
            pick: {best: 2}
            budget: 2
            keep_last: true
      replan_count: plans
states:
  - name: Calm
    transitions: [{event: Noise, delay: 0.5, to: Alert}]
  - name: Alert
    transitions: [{if: shared.blows >= 0, delay: 0.9, to: Calm}]
    states:
      - {name: Listen, tasks: [{wait: 0.3}], transitions: [{outcome: success, to: next}]}
      - {name: Look, tasks: [{sequence: [{wait: 0.2}, {set: {heard: =looks}}]}]}
