behavior_tree: soldier
blackboard: {goal: null, hits: 0}
root:
  parallel:
    - Roam:
      repeat: forever
    - repeat: forever
      sequence:
        - wait: [0.5, 1.5]
        - set: {hits: =hits + 1, self.health: "=self.health - 7 if self.health > 7 else 100"}
---
behavior_tree: banner
root:
  RunTacticalAssignmentPlan:
    plan: fight
    assignee_sources: [SquadMembers]
    target_sources:
      - Actors: {team: other, tags: [Role]}
        source_tag: Source.Enemy
---
plan: fight
batches:
  - name: Engage
    intent: Intent.Engage
    assignee_filters:
      - where: unit.health > 20
---
command: shoot
target: actor
score: -distance(unit, target)
run: {wait: 2}
---
unit: soldier
tags: [Role.Ranged]
properties: {health: 100}
intents: {Intent.Engage: shoot}
---
capacity_policy: three
max_assignees_per_target: 3
