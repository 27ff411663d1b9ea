# Flanking. Two soldiers take the places on either side of a moving hero, and the rest attack. With `follow`, a place
# stays the same target as it moves, so each flanker keeps one order. Without it they would get a new order, and a new
# path search, at every evaluation.
capacity_policy: one_to_a_place
rules: [{if: target.actor == null, capacity: 1}]
---
plan: pincer
batches:
  - {name: Flank, intent: Intent.Stand, max_assignments: 2, commit_for: 3s, keep_bonus: 5}
  - {name: Charge, intent: Intent.Engage}
---
behavior_tree: flanker
blackboard: {prey: =actor('hero')}
root:
  RunTacticalAssignmentPlan:
    plan: pincer
    assignee_sources: [SquadMembers]
    target_sources:
      - Ring: {around: =prey, radius: 3, count: 2, follow: true}
      - From: =prey
---
behavior_tree: runner
root: {MoveTo: {to: [0, 100]}}
---
scenario: the_flankers_keep_pace
duration: 6
policy: one_to_a_place
actors:
  - {id: hero, brain: runner, team: red, properties: {health: 500, speed: 1}}
  - {id: captain, brain: flanker, team: blue, squad: one}
  - {id: ann, unit: soldier, team: blue, squad: one, position: [8, 0]}
  - {id: bob, unit: soldier, team: blue, squad: one, position: [-8, 0]}
  - {id: cyd, unit: soldier, team: blue, squad: one, position: [0, -12]}
metrics: {reissued: orders_reissued}
expect:
  - {at: 6, actor: ann, that: "distance(self, [3, 6]) < 1", orders: {cyd: [attack, hero]}}
  - {at: 6, actor: bob, that: "distance(self, [-3, 6]) < 1"}
