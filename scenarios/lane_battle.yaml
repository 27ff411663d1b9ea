# A scripted player spawns from the left, and the AI from the right. Units march down the field, fight whom they
# meet, and take their power off the enemy's base.
#   treeai run lane_battle
#   treeai run lane_battle --set strategy=random
scenario: lane_battle
description: An AI spawner defends eight lanes against a scripted player.
seed: 1
step: 0.25
duration: 90
until: base('left').health == 0 or base('right').health == 0
bounds: [[0, 0], [100, 80]]
lanes: {count: 8, report_interval: 3s}

actors:
  # These have a side but no power, so the lanes do not count them.
  - {id: left_base, side: left, tags: [Base], position: [0, 40], properties: {health: 150}}
  - {id: right_base, side: right, tags: [Base], position: [100, 40], properties: {health: 150}}
  - {id: player, brain: lane_player, side: left, position: [0, 40]}
  - {id: ai, brain: lane_spawner, side: right, position: [100, 40]}

  # The player's opening. Lane 2 has the most units, and lane 5 the most power.
  - {id: scout_a, unit: scout, brain: marcher, side: left, team: left, position: [0, 23]}
  - {id: scout_b, unit: scout, brain: marcher, side: left, team: left, position: [0, 25]}
  - {id: scout_c, unit: scout, brain: marcher, side: left, team: left, position: [0, 27]}
  - {id: ogre_a, unit: ogre, brain: marcher, side: left, team: left, position: [0, 55]}

# Worked out after the last tick. `treeai run` prints them, and `treeai sweep` compares them over many seeds.
metrics:
  ai_won: winner() == 'right'
  margin: base('right').health - base('left').health
  length: time

# `treeai test` checks these. Those after the opening depend on this seed.
expect:
  - description: The AI answers the ogre first. By unit_count it would answer the scouts.
    at: 0
    actor: ai
    that: lane_chosen == 5 and spawn_at == [100, 55]
  - description: The lanes count units and power apart, and one with nobody in it is even.
    at: 0
    that: >-
      lane(2).left_count == 3 and lane(2).left_power == 9
      and lane(5).count_balance == 0.5 and lane(5).power_balance == 0.2 and lane(0).power_balance == 0.5
  - description: With the ogre opposed, the scouts' lane is now the weakest.
    at: 3.25
    actor: ai
    that: lane_chosen == 2
  - description: Units that meet fight. A guard stops all three scouts short of the base.
    by: 20
    that: not (actor('scout_a') or actor('scout_b') or actor('scout_c')) and base('right').health == 150
  - description: A guard that gets through takes its power off the player's base.
    by: 60
    that: base('left').health == 140
  - description: With this seed, the AI wins.
    at: 90
    that: winner() == 'right'

# What `treeai explore lane_battle` may try. The bases stay, as `until` needs them.
explore:
  may:
    - {actor: {one_of: [player, ai, scout_a, ogre_a]}, remove: true}
    - {actor: {one_of: [scout_b, ogre_a]}, move: {between: [[0, 0], [100, 80]]}}
    - {actor: {one_of: [left_base, right_base]}, set: {self.health: {between: [1, 150]}}}
