# No overkill. A target takes only as many attackers as it needs to fall in one round of blows, so the imp takes one
# soldier although it is nearest to all three. replan_on_order_end sends that soldier on in the tick after the kill.
# Measure this in your own game: in the example RTS, a capacity from health loses battles.
capacity_policy: no_overkill
max_assignees_per_target: =ceil(target.health / 10)
---
plan: hunt
reevaluation_interval: 5s
replan_on_order_end: true
batches: [{intent: Intent.Engage}]
---
behavior_tree: hunter
root:
  RunTacticalAssignmentPlan:
    plan: hunt
    assignee_sources: [SquadMembers]
    target_sources: [{Actors: {team: other}}]
---
scenario: nobody_is_wasted_on_the_imp
duration: 2
policy: no_overkill
actors:
  - {id: captain, brain: hunter, team: blue, squad: one}
  - {id: ann, unit: soldier, team: blue, squad: one, position: [1, 0]}
  - {id: bob, unit: soldier, team: blue, squad: one}
  - {id: cyd, unit: soldier, team: blue, squad: one}
  - {id: imp, team: red, position: [4, 0], properties: {health: 8}}
  - {id: ogre, team: red, position: [20, 0], properties: {health: 90}}
expect:
  - {at: 0, orders: {ann: [attack, imp], bob: [attack, ogre], cyd: [attack, ogre]}}
  - {at: 2, orders: {ann: [attack, ogre]}}
