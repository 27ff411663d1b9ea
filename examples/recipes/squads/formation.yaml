# Marching in formation. The standard-bearer walks, and the column's slots move with him at each evaluation, so a
# short interval makes the march smooth. He is slower than the soldiers, so that they can keep up. When one falls, the
# column closes up.
plan: march
reevaluation_interval: 0.2s
batches:
  - {intent: Intent.Stand, allocator: Optimal, keep_bonus: 2}
---
behavior_tree: bearer
blackboard: {goal: [0, 100]}
root:
  parallel:
    - MoveTo: {to: =goal}
    - RunTacticalAssignmentPlan:
        plan: march
        assignee_sources: [SquadMembers]
        target_sources:
          - Formation: {shape: column, spacing: 2, facing: =goal}
---
scenario: the_column_closes_up
duration: 10
actors:
  - {id: flag, brain: bearer, squad: one, properties: {speed: 2}}
  - {id: ann, unit: soldier, squad: one, position: [1, 0]}
  - {id: bob, unit: soldier, squad: one, position: [3, -2]}
  - {id: cyd, unit: soldier, squad: one, position: [-3, -4]}
timeline: [{at: 6, actor: bob, remove: true}]
expect:
  - {at: 5, actor: cyd, that: "distance(self, [0, 6]) < 0.5"}
  - {at: 10, actor: cyd, that: "distance(self, [0, 18]) < 0.5"}
