# The game keeps each kind's numbers. Here is only what it senses, and how it carries out an intent.
senses: lookout
notices: {team: other, where: candidate.unit != null}   # a captain is nowhere to be seen
every: 0.25s
sight: {range: =self.sight, if: "in_sight(self, candidate)"}
hold: 1s
decay: 1                      # so an enemy is forgotten two seconds after it was last seen
---
unit: soldier
senses: lookout
intents: {Intent.Engage: attack, Intent.March: move}
---
unit: archer
senses: lookout
tags: [Role.Ranged]
intents: {Intent.Engage: attack, Intent.March: move}
---
command: move
target: location
run:
  Walk: {to: =target}
---
command: attack
description: Get a clear blow at the target, and strike until it falls.
target: actor
score: -distance(unit, target)
run:
  repeat: forever
  selector:
    - if: can_hit(unit, target)
      Strike: {victim: =target}
      uninterruptible: true   # a swing that has begun lands
    - while: not can_hit(unit, target)
      Walk: {to: =target}
    - Succeed                 # the walk was cut short, so look again
