# Stands in for a person. Its two moves pull the AI's strategies apart: scouts are many but do little harm,
# and an ogre is only one unit but does a lot.
behavior_tree: lane_player
description: Sends a pack of scouts or one ogre, anywhere along its edge.
blackboard:
  spawn_at: null
root:
  sequence:
    - wait: [3, 5]           # a random time between the two
    - ChooseSpawnLocation: {strategy: random, into: spawn_at}
    - random_selector:
        - Spawn: {unit: scout, brain: marcher, position: =spawn_at, count: 3}
        - Spawn: {unit: ogre, brain: marcher, position: =spawn_at}
