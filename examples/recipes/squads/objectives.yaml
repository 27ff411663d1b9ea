# An objective with a fallback. The squad storms the gate only with three soldiers or more, and only while the alarm
# is off. Otherwise the second batch gathers them in a circle. commit_for keeps those who have set out from turning
# back when one of them falls, but the alarm calls them back at once.
plan: siege
batches:
  - name: Storm
    intent: Intent.Engage
    if: not context.alarmed
    min_assignments: 3
    commit_for: 10s
  - name: Regroup
    intent: Intent.Stand
---
behavior_tree: besieger
root:
  RunTacticalAssignmentPlan:
    plan: siege
    assignee_sources: [SquadMembers]
    target_sources:
      - Actors: {team: other}
      - Formation: {shape: circle, spacing: 2}
---
scenario: three_storm_the_gate
duration: 4
actors:
  - {id: captain, brain: besieger, team: blue, squad: one, properties: {alarmed: false}}
  - {id: ann, unit: soldier, team: blue, squad: one}
  - {id: bob, unit: soldier, team: blue, squad: one}
  - {id: gate, team: red, position: [40, 0], properties: {health: 500}}
timeline:
  - {at: 1, spawn: {id: cyd, unit: soldier, team: blue, squad: one}}
  - {at: 2, actor: bob, remove: true}
  - {at: 4, actor: captain, set: {self.alarmed: true}}
expect:
  - {at: 0, orders: {ann: [stand_at], bob: [stand_at]}}
  - {at: 1, orders: {ann: [attack, gate], bob: [attack, gate], cyd: [attack, gate]}}
  - {at: 3, orders: {ann: [attack, gate], cyd: [attack, gate]}}
  - {at: 4, orders: {ann: [stand_at], cyd: [stand_at]}}
