# Spawn on a budget.
#
# The crypt earns a point a second, up to 10, and a ghoul costs 3. It spends what it has saved, but never keeps more than
# three ghouls alive. The tree starts again whenever the sequence ends. `budget` lasts, because it is on the blackboard.
behavior_tree: crypt
blackboard: {budget: 6, ghouls: 0}
root:
  services: [{set: {budget: "=min(10, budget + dt)"}}]
  sequence:
    - CountActors: {into: ghouls, team: same, tags: [Ghoul]}
    - condition: budget >= 3 and ghouls < 3
    - Spawn: {unit: ghoul, position: =self.position}
    - set: {budget: =budget - 3}
---
unit: ghoul
tags: [Ghoul]
properties: {health: 20}
---
scenario: the_crypt_keeps_to_its_budget
step: 1
duration: 16
actors: [{id: tomb, brain: crypt, team: undead}]
timeline: [{at: 16, actor: ghoul_2, remove: true}]
expect:
  - {at: 2, actor: tomb, that: "alive('undead') == 2"}
  - {at: 3, actor: tomb, that: "alive('undead') == 3 and budget == 0"}
  - {at: 15, actor: tomb, that: "alive('undead') == 3 and budget == 10"}
  - {at: 16, actor: tomb, that: "alive('undead') == 3 and budget == 7"}
