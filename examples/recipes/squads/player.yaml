# Players and plans together. A player's orders have priority 1, so the plan leaves the unit alone until the last of
# them is done. A click with Shift uses `queue`, and a plain click uses `clear_queue`. A tree stands in for the player
# here. A game calls world.give_order.
behavior_tree: garrison
root:
  RunTacticalAssignmentPlan:
    inline_plan: {batches: [{intent: Intent.Stand}]}
    assignee_sources: [SquadMembers]
    target_sources: [{Formation: {shape: line}}]
---
behavior_tree: player
root:
  max_runs: 1
  while: actor('ann') != null
  sequence:
    - GiveOrder: {unit: ann, command: move, target: [50, 0], priority: 1}
    - GiveOrder: {unit: ann, command: move, target: [50, 50], priority: 1, queue: true}
    - {name: Think again, wait: 2s}
    - GiveOrder: {unit: ann, command: move, target: [16, 0], priority: 1, clear_queue: true}
    - GiveOrder: {unit: ann, command: move, target: [16, 8], priority: 1, queue: true}
---
scenario: the_player_borrows_a_soldier
duration: 7
actors:
  - {id: captain, brain: garrison, squad: one}
  - {id: ann, unit: soldier, squad: one}
  - {id: player, brain: player}
expect:
  - {at: 3, orders: {ann: [move, [16, 0]]}}
  - {at: 5, orders: {ann: [move, [16, 8]]}}
  - {at: 7, orders: {ann: [stand_at, [0, 0]]}}
