# Difficulty levels. One plan serves every level: its blackboard has the numbers that differ, and `with` fills them
# from the brain's keys at each evaluation. A game passes those keys to world.spawn(blackboard=...). Try: treeai run
# raid_on_the_farm --set preset=hard
unit: veteran
extends: soldier
properties: {damage: 20}
---
plan: raid
blackboard: {attackers: 2, focus: 0}
batches:
  - intent: Intent.Engage
    max_assignments: =attackers
    score_adjustment: -focus * target.health     # how much they prefer the weak
---
behavior_tree: warlord
blackboard: {level: 1}
root:
  RunTacticalAssignmentPlan:
    plan: raid
    with: {attackers: =level, focus: =level - 1}
    assignee_sources: [SquadMembers]
    target_sources: [{Actors: {team: other}}]
---
scenario: raid_on_the_farm
duration: 10
actors:
  - {id: warlord, brain: warlord, team: red, squad: horde}
  - {id: rex, unit: soldier, team: red, squad: horde}
  - {id: roy, unit: soldier, team: red, squad: horde}
  - {id: guard, team: blue, position: [4, 0], properties: {health: 200}}
  - {id: farmer, team: blue, position: [8, 0], properties: {health: 30}}
presets:
  easy: {}
  hard: {level: 2, rex.unit: veteran}
metrics: {left: alive('blue')}
expect:
  - {at: 0, actor: warlord, orders: {rex: [attack, guard]}, why: {roy: capacity}}
