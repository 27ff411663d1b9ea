# A unit type maps intents to its own commands. Three of these take Intent.Engage in three ways, and a unit
# is passed over by a batch whose intent it does not map. The properties are those that the sandbox reads.
unit: swordsman
tags: [Role.Fighter.Melee]
properties: {health: 100, max_health: 100, speed: 4, range: 1.5, damage: 12, accuracy: 0.8}
intents:
  Intent.Engage: melee
  Intent.HoldPosition: take_cover
  Intent.Follow: follow
---
unit: archer
tags: [Role.Fighter.Ranged]
properties: {health: 50, max_health: 50, speed: 3, range: 12, damage: 9, accuracy: 0.7}
intents:
  Intent.Engage: shoot
  Intent.HoldPosition: take_cover
  Intent.Follow: follow
---
unit: turret
tags: [Role.Fighter.Static]
properties: {health: 80, max_health: 80, speed: 0, range: 16, damage: 6, accuracy: 0.6, reload: 0.5}
intents:
  Intent.Engage: emplaced_fire
  Intent.Hold: hold
---
unit: healer
tags: [Role.Healer]
properties: {health: 50, max_health: 50, speed: 3.5, range: 8, healing: 8}
intents:
  Intent.Support: heal
  Intent.Follow: follow
---
# The enemies take no orders, so they map no intents.
unit: raider
properties: {health: 50, speed: 4, range: 1.5, damage: 10, accuracy: 0.7}
---
unit: boss
tags: [Target.Boss]
properties: {health: 450, max_health: 450, speed: 3, range: 2, damage: 35, accuracy: 0.7}
