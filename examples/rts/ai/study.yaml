# A close battle for trying changes to the plan `fight`. Only blue runs that plan, so a preset changes one side.
scenario: assault
description: Blue, with two more units, attacks red's camp.
step: 0.05
duration: 120
until: winner() != null
actors:
  - {id: attacker, brain: captain, team: blue, squad: blue, position: [3, 2.5], blackboard: {objective: [27, 10], patience: 0}}
  - {id: rival, brain: rival, team: red, squad: red, position: [29, 2.5]}
  - {id: ned, unit: soldier, team: blue, position: [6.5, 10.5], properties: {health: 20}}
  - {id: ted, unit: archer, team: blue, position: [2.5, 8.5]}
presets:
  plain: {}
  commit: {plan.fight.batches.*.commit_for: 2s}
  replan: {plan.fight.replan_on_order_end: true}
  by_health:
    capacity_policy.no_crowding.max_assignees_per_target: =min(3, ceil(target.health / 14)) if target.team == 'red' else 3
expect:
  - {by: 20, actor: attacker, state: Fight}
  - {by: 120, that: winner() != null}
metrics:
  blue_wins: winner() == 'blue'
  reissued: {team: blue, value: orders_reissued}
---
behavior_tree: rival
description: Defends with a copy of the plan `fight`, which stays as it is while that one is tuned.
root:
  RunTacticalAssignmentPlan:
    inline_plan:
      batches:
        - name: Finish
          intent: Intent.Engage
          assignee_filters:
            - Tags: {any: [Role.Ranged]}
          target_filters:
            - SourceTag: {allowed: [Source.Seen]}
          score_adjustment: -target.health / 10
          keep_bonus: 4
        - {name: Charge, intent: Intent.Engage, target_filters: [{SourceTag: {allowed: [Source.Seen]}}], keep_bonus: 2}
        - name: Search
          intent: Intent.March
          target_filters:
            - SourceTag: {allowed: [Source.Remembered]}
          score_adjustment: -distance(unit, target)
    assignee_sources: [SquadMembers]
    target_sources:
      - {Contacts: {of: squad, visible: true}, source_tag: Source.Seen}
      - {Contacts: {of: squad, visible: false}, source_tag: Source.Remembered}
---
scenario: the_rival_searches
description: The rival's archer goes to where an enemy was last seen.
game: {Rts: {map: yard}}
duration: 4
actors:
  - {id: rival, brain: rival, team: red, squad: red, position: [2, 2]}
  - {id: ann, unit: archer, team: red, position: [4.5, 4.5]}
  - {id: rex, unit: soldier, team: blue, position: [5.5, 8.5]}
timeline:
  - {at: 2, actor: rex, move: [13.5, 7.5]}
expect:
  - {at: 1, orders: {ann: [attack, rex]}}
  - {at: 3.5, actor: ann, that: "self.order.command == 'move' and self.order.target.position == [5.5, 8.5]"}
