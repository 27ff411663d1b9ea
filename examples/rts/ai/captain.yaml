state_tree: captain
description: Fights what its units have seen. Otherwise it forms up and marches on its objective, if it has one.
blackboard:
  objective: null
  patience: 8                 # seconds before it first marches
  alarmed: false
evaluators:
  - set: {alarmed: =is_alarmed(self.team)}
    every: 0.25s
states:
  - name: Wait
    transitions:
      - {if: alarmed, to: Fight}
      - {if: objective != null and time >= patience, to: March}
      - {if: objective != null, to: Muster}
  - name: Muster
    tasks:
      - RunTacticalAssignmentPlan:
          plan: march
          assignee_sources: [SquadMembers]
          target_sources:
            - Formation: {shape: wedge, spacing: 1.2, facing: =objective}
    transitions:
      - {if: alarmed, to: Fight}
      - {if: time >= patience, to: March}
  - name: March
    tasks:
      - RunTacticalAssignmentPlan:
          plan: march
          assignee_sources: [SquadMembers]
          target_sources:
            - Formation: {shape: line, spacing: 1.2, around: =objective}
    transitions:
      - {if: alarmed, to: Fight}
  - name: Fight
    tasks:
      - RunTacticalAssignmentPlan:
          plan: fight
          assignee_sources: [SquadMembers]
          target_sources:
            - {Contacts: {of: squad, visible: true}, source_tag: Source.Seen}
            - {Contacts: {of: squad, visible: false}, source_tag: Source.Remembered}
    transitions:
      - {if: not alarmed, to: Wait}
---
plan: march
reevaluation_interval: 2s
batches:
  - intent: Intent.March
    score_adjustment: -distance(unit, target)
    allocator: Optimal                         # the shortest way in all, so that paths do not cross
    keep_bonus: 3
---
plan: fight
batches:
  - name: Finish
    intent: Intent.Engage
    assignee_filters:
      - Tags: {any: [Role.Ranged]}
    target_filters:
      - SourceTag: {allowed: [Source.Seen]}
    score_adjustment: -target.health / 10      # archers go for the weak
    keep_bonus: 4
  - name: Charge
    intent: Intent.Engage
    target_filters:
      - SourceTag: {allowed: [Source.Seen]}
    keep_bonus: 2
  - name: Search                               # the rest go to where an enemy was last seen
    intent: Intent.March
    target_filters:
      - SourceTag: {allowed: [Source.Remembered]}
    score_adjustment: -distance(unit, target)
---
capacity_policy: no_crowding
max_assignees_per_target: 3
