# A command is something that a unit can be ordered to do. It alone says which targets are legal (`valid_target`),
# which are best (`score`, highest first), and what the unit then does (`run`, any behavior-tree node).
command: melee
description: Charge the nearest enemy.
target: actor
score: -distance(unit, target)
run:
  repeat: forever             # until the target dies or the order is replaced
  sequence:
    - MoveTo: {to: =target, within: =unit.range}
    - Attack: {target: =target}
      result: success         # a target that slips out of range is chased again
---
command: shoot
description: Pick off the weakest enemy that is not too far away.
target: actor
score: -target.health / 4 - distance(unit, target)
run:
  repeat: forever
  sequence:
    - MoveTo: {to: =target, within: =unit.range}
    - Attack: {target: =target}
      result: success
---
command: emplaced_fire
description: Fire from the spot, at what is in range.
target: actor
valid_target: distance(unit, target) <= unit.range
score: -distance(unit, target)
run:
  repeat: forever
  Attack: {target: =target}
---
command: take_cover
description: Get behind the nearest cover.
target: any
score: -distance(unit, target)
run:
  sequence:
    - MoveTo: {to: =target, within: 1}
    - TakeCover: {protection: 0.5}
---
command: heal
description: Tend whoever has lost the most health.
target: actor
valid_target: target.health < target.max_health
score: target.max_health - target.health
run:
  repeat: forever
  sequence:
    - MoveTo: {to: =target, within: =unit.range}
    - Heal: {target: =target}
      result: success
---
command: follow
description: Keep to the nearest place in a formation, wherever that moves.
target: location
score: -distance(unit, target)
run:
  repeat: forever
  MoveTo: {to: =target}
---
command: hold
description: Stay put.
target: passive               # it takes no target, and without a `run` it lasts until it is replaced
