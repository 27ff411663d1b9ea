# A scripted player spawns from the left, and the AI from the right. Units march down the field, fight whom they
# meet, and take their power off the enemy's base.
#   treeai run lane_battle
#   treeai run lane_battle --set ai.strategy=random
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
  - {id: ai, brain: lane_spawner, side: right, position: [100, 40], blackboard: {strategy: power_balance, threshold: 0.35}}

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

expect:
  - description: The AI answers the ogre first. By unit_count it would answer the scouts.
    at: 0
    actor: ai
    that: lane_chosen == 5 and spawn_at == [100, 55]
