# A dog hears only the louder of two noises. Its bark tells the nearer farmer where the noise was.
senses: ears
every: 0
hearing: {range: 4}
decay: 0
---
state_tree: dog
states:
  - {name: Sleep, transitions: [{event: Sense.Heard, to: Bark}]}
  - name: Bark
    tasks:
      - sequence:
          - wait: 1s
          - Notice: {target: =contact().actor, observers: {Actors: {team: same, within: 30}}}
          - KeepRunning
---
scenario: the_dog_barks
step: 1
duration: 3
actors:
  - {id: dog, brain: dog, senses: ears, team: farm}
  - {id: farmer, senses: ears, team: farm, position: [0, 25]}
  - {id: neighbour, senses: ears, team: farm, position: [0, 35]}
  - {id: fox, team: wild, position: [0, -10]}
timeline:
  - {at: 1, actor: fox, noise: {loudness: 2}}
  - {at: 2, actor: fox, noise: {loudness: 3}}
  - {at: 3, actor: fox, move: [50, -50]}
expect:
  - {at: 1, actor: dog, state: Sleep, that: contact() == null}
  - {at: 2, actor: dog, state: Bark, that: "contact().sense == 'hearing' and contact().awareness == 0.5"}
  - {at: 3, actor: farmer, that: "contact().position == [0, -10] and contact().awareness == 1 and not contact().visible"}
  - {at: 3, actor: neighbour, that: contact() == null}
