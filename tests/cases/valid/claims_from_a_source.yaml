# Each guest takes the nearest free stool. When a stool breaks, its guest is interrupted.
pool: seats
---
behavior_tree: guest
blackboard: {stool: null}
root: {claim: {pool: seats, target: {Actors: {tags: [Stool], within: 10}}, into: stool}, Sit: }
---
scenario: two_stools_for_three_guests
step: 1
duration: 2
mocks: {Sit: running}
actors:
  - {id: by_the_door, tags: [Stool], position: [0, 8]}
  - {id: by_the_fire, tags: [Stool], position: [0, 3]}
  - {id: outside, tags: [Stool], position: [0, 30]}
  - {id: ann, brain: guest}
  - {id: bo, brain: guest}
  - {id: cy, brain: guest}
timeline: [{at: 2, actor: by_the_fire, remove: true}]
expect:
  - {at: 0, actor: ann, that: "stool.id == 'by_the_fire'"}
  - {at: 0, actor: bo, that: "stool.id == 'by_the_door'"}
  - {at: 0, actor: cy, status: failure, that: stool == null}
  - {at: 2, actor: ann, calls: [interrupt Sit], status: failure}
  - {at: 2, actor: bo, calls: [tick Sit]}
