scenario: raid
description: The hero walks into the orcs' room, backs into its door, and fights there.
game: {Rogue: {keys: jlllllllllllllllhhllllllllllllllll}}
step: 1
duration: 40
expect:
  - {at: 14, actor: orc_1, state: Asleep}
  - {by: 20, actor: orc_4, state: Fight}
  - {at: 40, actor: ogre_1, state: Asleep}
metrics: {health: "actor('hero').health"}
---
scenario: footsteps
description: A sleeper sees nothing, and hears a step only from three tiles away. Waking takes it a turn.
game: {Rogue: {level: hall, keys: .ll}}
step: 1
duration: 4
actors:
  - {id: hero, unit: hero, position: [2, 4]}
  - {id: orc, unit: orc, position: [7, 4]}
expect:
  - {at: 2, actor: orc, state: Asleep, that: contact() == null}
  - {at: 3, actor: orc, state: Waking, that: contact().sense == 'hearing'}
  - {at: 4, actor: orc, state: Fight, that: contact().visible}
---
scenario: shout
description: A shout brings an orc from behind the wall. One that is too far off sleeps on.
game: {Rogue: {level: hall, keys: l}}
step: 1
duration: 12
actors:
  - {id: hero, unit: hero, position: [5, 2]}
  - {id: orc, unit: orc, position: [8, 2]}
  - {id: friend, unit: orc, position: [16, 5]}
  - {id: far, unit: orc, position: [20, 7]}
expect:
  - {at: 4, actor: friend, state: Search, that: contact().sense == 'notice'}
  - {by: 10, actor: friend, state: Fight}
  - {at: 12, actor: far, state: Asleep}
---
scenario: taking_turns
description: Of four orcs, two strike in a round, and each gets its turn.
game: {Rogue: {level: hall}}
step: 1
duration: 14
actors:
  - {id: hero, unit: hero, position: [7, 4]}
  - {id: a, unit: orc, position: [4, 4]}
  - {id: b, unit: orc, position: [10, 4]}
  - {id: c, unit: orc, position: [7, 1]}
  - {id: d, unit: orc, position: [7, 7]}
timeline: [{at: 2, actor: hero, noise: {loudness: 2}}]
expect:
  - {by: 14, actor: a, that: "chebyshev(self, actor('hero')) == 1"}
  - {by: 14, actor: b, that: "chebyshev(self, actor('hero')) == 1"}
  - {by: 14, actor: c, that: "chebyshev(self, actor('hero')) == 1"}
  - {by: 14, actor: d, that: "chebyshev(self, actor('hero')) == 1"}
  - {at: 14, actor: hero, that: 28 <= self.health < 40, description: No more than two blows in each of the last 11 rounds}
---
scenario: one_potion
description: Of two hurt orcs, one drinks the potion and comes back. The other flees.
game: {Rogue: {level: hall}}
step: 1
duration: 10
actors:
  - {id: hero, unit: hero, position: [5, 4]}
  - {id: a, unit: orc, position: [7, 3], properties: {health: 2}}
  - {id: b, unit: orc, position: [7, 5], properties: {health: 2}}
  - {id: flask, unit: potion, position: [11, 2]}
timeline: [{at: 2, actor: hero, noise: {loudness: 2}}]
expect:
  - {at: 3, actor: a, state: Potion, that: self.position.x == 8}
  - {at: 3, actor: b, state: Flee}
  - {at: 7, actor: a, state: Fight, that: self.health == 9 and actor('flask') == null}
  - {at: 10, actor: b, that: "self.health == 2 and distance(self, actor('hero')) > 5"}
---
scenario: cornered
description: A hurt orc that cannot flee cowers, and strikes only when the hero comes up to it.
game: {Rogue: {level: hall, keys: ...y}}
step: 1
duration: 4
actors:
  - {id: hero, unit: hero, position: [3, 3]}
  - {id: orc, unit: orc, position: [1, 1], properties: {health: 2}}
timeline: [{at: 2, actor: hero, noise: {loudness: 2}}]
expect:
  - {at: 3, actor: orc, state: Flee, that: "self.position == [1, 1] and actor('hero').health == 50"}
  - {at: 4, actor: hero, that: self.health == 49}
---
scenario: lost
description: An orc goes to where it last saw the hero, waits there, and falls asleep again.
game: {Rogue: {level: hall}}
step: 1
duration: 14
actors:
  - {id: hero, unit: hero, position: [6, 2]}
  - {id: orc, unit: orc, position: [2, 2]}
timeline:
  - {at: 2, actor: hero, noise: {loudness: 2}}
  - {at: 4, actor: hero, move: [19, 1]}
expect:
  - {at: 9, actor: orc, state: Search, that: "self.position == [6, 2]"}
  - {at: 14, actor: orc, state: Asleep}
---
scenario: fast
description: A bat flies two tiles in a round, and then bites and is out of reach again.
game: {Rogue: {level: hall}}
step: 1
duration: 8
actors:
  - {id: hero, unit: hero, position: [10, 4]}
  - {id: bat, unit: bat, position: [4, 4]}
timeline: [{at: 2, actor: hero, noise: {loudness: 2}}]
expect:
  - {at: 3, actor: bat, that: "self.position == [7, 4]"}
  - {by: 8, actor: bat, that: "chebyshev(self, actor('hero')) == 2 and actor('hero').health < 50"}
---
scenario: slow
description: The hero takes an ogre's first blow, and steps out of the way of its second.
game: {Rogue: {level: hall, keys: ..........l}}
step: 1
duration: 12
actors:
  - {id: hero, unit: hero, position: [6, 4]}
  - {id: ogre, unit: ogre, position: [5, 4]}
timeline: [{at: 3, actor: hero, noise: {loudness: 2}}]
expect:
  - {at: 7, actor: hero, that: self.health == 50}
  - {at: 8, actor: hero, that: self.health == 44}
  - {at: 12, actor: ogre, that: "self.position == [6, 4] and actor('hero').health == 44"}
---
scenario: gone
description: An orc that is taken out of the world has no more turns, and is no longer in the hero's way.
game: {Rogue: {level: hall, keys: .l}}
step: 1
duration: 2
actors:
  - {id: hero, unit: hero, position: [5, 4]}
  - {id: orc, unit: orc, position: [6, 4]}
timeline: [{at: 2, actor: orc, remove: true}]
expect: [{at: 2, actor: hero, that: "self.position == [6, 4]"}]
