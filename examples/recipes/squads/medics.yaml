# Medics under fire. Two enemies fill a soldier's capacity of two. Without `per: [team]` his own medic would stand
# idle, because "ann is full". `per: [intent]` does the same within one team, as when guards and medics both go to one
# wounded hero.
capacity_policy: two_a_team
max_assignees_per_target: 2
per: [team]
---
plan: fight_and_mend
batches:
  - {intent: Intent.Support, target_filters: [{SourceTag: {allowed: [Source.Friend]}}]}
  - {intent: Intent.Engage, target_filters: [{SourceTag: {allowed: [Source.Enemy]}}]}
---
behavior_tree: sergeant
root:
  RunTacticalAssignmentPlan:
    plan: fight_and_mend
    assignee_sources: [SquadMembers]
    target_sources:
      - {Actors: {team: same, where: "has_property(candidate, 'health')"}, source_tag: Source.Friend}
      - {Actors: {team: other, where: "has_property(candidate, 'health')"}, source_tag: Source.Enemy}
---
scenario: the_medic_gets_through
duration: 0
policy: two_a_team
actors:
  - {id: red_sergeant, brain: sergeant, team: red, squad: raiders}
  - {id: rex, unit: soldier, team: red, squad: raiders, position: [3, 0]}
  - {id: roy, unit: soldier, team: red, squad: raiders, position: [3, 1]}
  - {id: blue_sergeant, brain: sergeant, team: blue, squad: one}
  - {id: ann, unit: soldier, team: blue, squad: one, properties: {health: 40}}
  - {id: doc, unit: medic, team: blue, squad: one, position: [-5, 0]}
expect:
  - {at: 0, orders: {rex: [attack, ann], roy: [attack, ann], doc: [heal, ann]}}
