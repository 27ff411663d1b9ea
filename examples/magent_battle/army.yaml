command: strike
target: actor
valid_target: distance(unit, target) < 1.5
score: -target.health
run: {Strike: {enemy: =target}}
---
command: close_in
target: location
valid_target: distance(unit, target) <= 4
score: -distance(unit, target)
run: {StepToward: {place: =target.position}}
---
command: advance
target: none
run: {StepToward: {place: =unit.nearest}}
---
unit: soldier
intents:
  Intent.Strike: strike
  Intent.Surround: close_in
  Intent.Advance: advance
---
capacity_policy: no_overkill
rules:
  # A cell holds one soldier. A blow takes 2 health, and one more than is needed is wasted.
  - {if: target.actor == null, capacity: 1}
  - {if: target.health < 2, capacity: 1}
  - {if: target.health < 4, capacity: 2}
  - {if: target.health < 6, capacity: 3}
---
plan: fight
reevaluation_interval: 0
batches:
  - name: Strike the weakest
    intent: Intent.Strike
  - name: Surround
    intent: Intent.Surround
    score_adjustment: -1 if has_tag(target, 'Exposed') else 0
  - name: Advance
    description: Those who are nearly in contact stand, and let the enemy walk into their line.
    intent: Intent.Advance
    assignee_filters:
      - where: distance(unit, unit.nearest) > 3.5
---
plan: pursue
reevaluation_interval: 0
batches:
  - intent: Intent.Strike
  - intent: Intent.Advance
---
state_tree: general
evaluators: [Scout]
states:
  - name: Fight
    tasks:
      - RunTacticalAssignmentPlan:
          plan: fight
          assignee_sources: [SquadMembers]
          target_sources: [{Actors: {team: other}}, Openings]
    transitions:
      - {after: 60s, to: Pursue}
  - name: Pursue
    description: An enemy that will not come has to be hunted down.
    tasks:
      - RunTacticalAssignmentPlan:
          plan: pursue
          assignee_sources: [SquadMembers]
          target_sources: [{Actors: {team: other}}]
