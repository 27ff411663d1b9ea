# The commands and unit types that all the recipes in this folder share.
command: attack
target: actor
score: -distance(unit, target)
run:
  repeat: forever
  sequence:
    - MoveTo: {to: =target, within: =unit.range}
    - {Attack: {target: =target}, result: success}
---
command: heal
target: actor
valid_target: target.health < target.max_health
run: {Heal: {target: =target}, repeat: forever}
---
command: stand_at
description: Goes to a place and stays there, even if the place moves.
target: location
score: -distance(unit, target)
run: {MoveTo: {to: =target}, repeat: forever}
---
command: move
description: Goes to a place, and is done.
target: location
run: {MoveTo: {to: =target}}
---
unit: soldier
properties: {health: 100, max_health: 100, speed: 4, range: 1.5, damage: 10}
commands: [attack, stand_at, move]
intents: {Intent.Engage: attack, Intent.Stand: stand_at}
---
unit: medic
properties: {range: 10}
intents: {Intent.Support: heal}
