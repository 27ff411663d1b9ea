# A world whose actors live on the game's own objects, and that keeps every kind of saved state busy.
state_tree: warden
blackboard: {foes: 0, fallen: null, paces: 0, alarms: 0, mourned: 0}
evaluators:
  - {CountActors: {team: other, within: 25, into: foes}, every: 0.5s}
states:
  - name: Calm
    tasks:
      - subtree: {tree: rounds, with: {reach: 3}, link: {done: paces}}
    transitions:
      - {event: Alarm, if: event.payload.level > 1, delay: 1s, to: Alert}
  - name: Alert
    tasks:
      - set: {alarms: =alarms + event.payload.level}
      - RunTacticalAssignmentPlan:
          plan: combat
          assignee_sources: [SquadMembers]
          target_sources:
            - Actors: {team: other, within: 25}
              source_tag: Source.Enemy
            - Query:
                generate: {Grid: {radius: 6, spacing: 2}}
                tests:
                  - where: distance(candidate, context) > 3
                  - score: candidate.position.x
                pick: {random_of_best: 3}
                budget: 6
                keep_last: true
              source_tag: Source.Cover
    states:
      - name: Watch
        tasks:
          - subtree: {tree: rounds, link: {done: paces}}
        transitions:
          - {after: 3s, if: fallen != null, to: Mourn}
      - name: Mourn
        tasks:
          - set: {mourned: =mourned + fallen.position.x}
          - wait: [1, 2]
        transitions:
          - {outcome: success, to: Watch}
    transitions:
      - {if: foes == 0, delay: 2s, to: Calm}
---
behavior_tree: rounds
blackboard: {reach: 1, done: 0}
root:
  repeat: forever
  sequence:
    - Pace: {steps: =reach + 2}
    - set: {done: =done + 1}
    - selector:
        - {wait: [0.5, 1.5], cooldown: 3s, chance: 0.8}
        - wait: 0.25
---
command: walk
target: location
cancelable: false
run:
  sequence:
    - MoveTo: {to: =target}
    - wait: 1s
---
unit: courier
commands: [walk]
properties: {speed: 2}
