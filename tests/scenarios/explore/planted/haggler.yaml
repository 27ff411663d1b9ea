# Each haggle takes 3 off, and the floor is checked before the cut. So the seventh in a row goes under it.
# mend: price > 80 -> price >= 83
state_tree: haggler
blackboard: {price: 100}
states:
  - name: Waiting
    transitions: [{event: Greet, to: Talking, do: [{set: {price: 100}}]}]
  - name: Talking
    transitions:
      - {event: Haggle, if: price > 80, to: Talking, do: [{set: {price: =price - 3}}]}
      - {event: Leave, to: Waiting}
      - {event: Insult, to: Waiting}
      - {after: 3s, to: Waiting}
---
scenario: day
step: 0.5
duration: 20
actors: [{id: hal, brain: haggler}]
timeline:
  - {at: 1, actor: hal, send: Greet}
  - {at: 2, actor: hal, send: Haggle}
expect:
  - {at: 2, actor: hal, that: price == 97}
  - {actor: hal, always: price >= 80}
explore:
  may:
    - {actor: hal, send: {one_of: [Greet, Haggle, Leave, Insult]}}
