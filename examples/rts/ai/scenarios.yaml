scenario: round_the_wall
description: A soldier finds its way round a wall, once its search has had a few frames.
game: {Rts: {map: yard, tiles_per_frame: 5}}
duration: 8
actors:
  - {id: sam, unit: soldier, team: blue, position: [4.5, 2.5]}
timeline:
  - {at: 0, actor: sam, order: {command: move, target: [10.5, 2.5]}}
expect:
  - {at: 0.5, actor: sam, that: self.position.x == 4.5}
  - {by: 5, actor: sam, that: self.position.y > 7}
  - {at: 8, actor: sam, that: "distance(self, [10.5, 2.5]) < 0.5", orders: {sam: null}}
---
scenario: no_way_in
description: An order to walk into a closed room ends, and the soldier stays where it is.
game: {Rts: {map: yard}}
duration: 1
actors:
  - {id: sam, unit: soldier, team: blue, position: [4.5, 2.5]}
timeline:
  - {at: 0, actor: sam, order: {command: move, target: [13.5, 7.5]}}
expect:
  - {at: 0, orders: {sam: [move, [13.5, 7.5]]}}
  - {at: 1, actor: sam, that: self.position.x == 4.5, orders: {sam: null}}
---
scenario: ambush
description: An archer ignores an enemy behind a wall, shoots once it steps out, and looks for it once it is gone.
game: {Rts: {map: yard}}
duration: 7
actors:
  - {id: captain, brain: captain, team: blue, squad: blue, position: [2, 2]}
  - {id: ann, unit: archer, team: blue, position: [4.5, 4.5]}
  - {id: rex, unit: soldier, team: red, position: [9.5, 4.5]}
timeline:
  - {at: 2, actor: rex, move: [5.5, 8.5]}
  - {at: 4, actor: rex, move: [13.5, 7.5]}
expect:
  - {at: 1.9, actor: captain, state: Wait, orders: {ann: null}}
  - {at: 2.5, actor: rex, that: self.health == 100, orders: {ann: [attack, rex]}}
  - {at: 3.5, actor: rex, that: self.health < 100}
  - {at: 5.5, actor: ann, that: "self.order.command == 'move' and self.order.target.position == [5.5, 8.5]"}
  - {at: 7, actor: captain, state: Wait, orders: {ann: null}}
---
scenario: battle
description: Red marches on blue's camp, and nobody is at the mouse.
step: 0.05
duration: 120
until: winner() != null
actors:
  - {id: defender, brain: captain, team: blue, squad: blue, position: [3, 2.5]}
  - id: attacker
    brain: captain
    team: red
    squad: red
    position: [29, 2.5]
    blackboard: {objective: [4, 10], patience: 0}
expect:
  - {by: 1, actor: attacker, state: March}
  - {by: 20, actor: defender, state: Fight}
  - {by: 60, that: winner() != null}
metrics:
  blue_wins: winner() == 'blue'
  length: time
---
scenario: muster
description: Both sides form up. Red loses patience first, and finds blue still mustering.
step: 0.05
duration: 25
actors:
  - {id: slow, brain: captain, team: blue, squad: blue, position: [5, 10], blackboard: {objective: [27, 10], patience: 60}}
  - {id: hasty, brain: captain, team: red, squad: red, position: [23, 10], blackboard: {objective: [4, 10], patience: 2}}
expect:
  - {at: 1, actor: hasty, state: Muster}
  - {at: 3, actor: hasty, state: March}
  - {at: 3, actor: slow, state: Muster}
  - {by: 25, actor: slow, state: Fight}
