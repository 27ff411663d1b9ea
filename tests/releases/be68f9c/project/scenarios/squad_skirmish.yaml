# Two squads hold a line against two waves of raiders and then a boss.
#   treeai run squad_skirmish
#   treeai explain squad_skirmish --at 5
scenario: squad_skirmish
description: Two squads share their targets through three waves.
seed: 1
step: 0.25
duration: 90
until: alive('blue') == 0 or shared.waves_beaten == 3
bounds: [[0, 0], [60, 40]]
shared: {waves_beaten: 0}

actors:
  # A banner runs its squad's brain. It has no unit type, so it is given no orders itself.
  - {id: alpha, brain: squad, squad: alpha, team: blue, position: [16, 25]}
  - {id: a_sword1, unit: swordsman, squad: alpha, team: blue, position: [14, 29]}
  - {id: a_sword2, unit: swordsman, squad: alpha, team: blue, position: [14, 22]}
  - {id: a_archer, unit: archer, squad: alpha, team: blue, position: [9, 26]}
  - {id: a_turret, unit: turret, squad: alpha, team: blue, position: [15, 20]}

  - {id: bravo, brain: squad, squad: bravo, team: blue, position: [16, 15]}
  - {id: b_sword, unit: swordsman, squad: bravo, team: blue, position: [14, 18]}
  - {id: b_archer1, unit: archer, squad: bravo, team: blue, position: [10, 16]}
  - {id: b_archer2, unit: archer, squad: bravo, team: blue, position: [10, 11]}
  - {id: b_healer, unit: healer, squad: bravo, team: blue, position: [7, 14]}

  - {id: north_rock, tags: [Terrain.Cover], position: [19, 30]}
  - {id: mid_rock, tags: [Terrain.Cover], position: [19, 19]}
  - {id: south_rock, tags: [Terrain.Cover], position: [19, 9]}

  - {id: raid, brain: raid, position: [54, 20]}

# Worked out after the last tick. `treeai run` prints them, and `treeai sweep` compares them over many seeds.
metrics:
  won: shared.waves_beaten == 3
  survivors: alive('blue')
  length: time

# `treeai test` checks these. `at` is that very tick, `by` is some tick up to then, and `always` is every tick.
# Blows hit by chance, so the times are those of this seed.
expect:
  - description: At rest, the turret holds and the others form a wedge, with the swordsmen in front.
    at: 0
    actor: alpha
    state: Idle
    orders:
      a_sword2: [follow, [16, 25]]
      a_sword1: [follow, [14, 27]]
      a_archer: [follow, [12, 29]]
      b_sword: [follow, [16, 15]]
      a_turret: [hold]
  - description: The first raider in sight has room for two. The others take cover, one to a rock.
    at: 1.5
    actor: bravo
    state: Combat
    orders:
      a_sword1: [melee]
      a_sword2: [melee]
      a_archer: [take_cover, north_rock]
      b_sword: [take_cover, mid_rock]
      b_archer2: [take_cover, south_rock]
    why: {b_archer1: capacity}
  - description: The healer tends the wounded.
    by: 10
    orders: {b_healer: [heal]}
  - description: After a wave the squads stay on guard for two seconds,
    at: 11
    actor: alpha
    state: Combat
    that: shared.waves_beaten == 1
  - description: and then go back to Idle.
    at: 11.5
    actor: alpha
    state: Idle
    orders: {a_sword1: [follow], a_turret: [hold]}
  - description: The squads share the boss's four places, each unit with its own command.
    by: 45
    that: ordered_at(actor('boss'), 'alpha') == 3 and ordered_at(actor('boss'), 'bravo') == 1
    orders: {a_sword1: [melee, boss], a_archer: [shoot, boss], b_archer2: [take_cover]}
  - description: The turret joins in once the boss is in its range.
    by: 60
    orders: {a_turret: [emplaced_fire, boss]}
  - description: The boss never has more than four attackers.
    always: ordered_at(actor('boss')) <= 4
  - description: No rock ever shelters two.
    always: max(ordered_at(actor('north_rock')), ordered_at(actor('mid_rock')), ordered_at(actor('south_rock'))) <= 1
  - description: The custom task runs once the boss is badly hurt.
    by: 60
    that: has_tag(actor('boss'), 'Status.Enraged')
  - description: With this seed, the squads win.
    by: 90
    that: shared.waves_beaten == 3
