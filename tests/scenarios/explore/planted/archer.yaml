# A dodge in the one tick between drawing and loosing spends no arrow but leaves the bow drawn.
# mend: {event: Dodge, to: Rolling} -> {event: Dodge, to: Rolling, do: [{set: {drawn: false}}]}
state_tree: archer
blackboard: {drawn: false}
states:
  - name: Ready
    transitions: [{event: Fire, if: self.arrows > 0, to: Shooting}]
  - name: Shooting
    tasks: [{sequence: [{wait: 4s}, {set: {drawn: true}}, {wait: 0.25s}, {set: {drawn: false}}]}]
    transitions: [{event: Dodge, to: Rolling}, {outcome: any, to: Ready}]
  - name: Rolling
    transitions: [{after: 1s, to: Ready}]
---
scenario: day
step: 0.25
duration: 20
actors: [{id: ann, brain: archer, properties: {arrows: 5}}]
timeline: [{at: 1, actor: ann, send: Fire}]
expect:
  - {actor: ann, always: not drawn or in_state('Shooting')}
explore:
  may:
    - {actor: ann, send: Fire}
    - {actor: ann, send: Dodge}
    - {actor: ann, set: {self.arrows: {between: [0, 5]}}}
