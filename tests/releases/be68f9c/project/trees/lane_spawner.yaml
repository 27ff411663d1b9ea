# The AI of the lane battle. To try another strategy:
#   treeai run lane_battle --set strategy=unit_count
behavior_tree: lane_spawner
description: Sends a guard down the lane that needs one most.
blackboard:
  strategy: power_balance    # or unit_count, or random
  threshold: 0.35            # a lane needs help when our share of it is at or below this
  interval: 3
  spawn_at: null
  lane_chosen: null
root:
  sequence:
    # While no lane needs help, every strategy picks a place at random.
    - ChooseSpawnLocation: {strategy: =strategy, threshold: =threshold, into: spawn_at, lane_into: lane_chosen}
    - Spawn: {unit: guard, brain: marcher, position: =spawn_at}
    - wait: =interval
