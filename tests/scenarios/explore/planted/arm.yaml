# After three failed lifts the arm gives up, but keeps its grip.
# mend: {outcome: failure, to: Home} -> {outcome: failure, to: Release}
state_tree: arm
blackboard: {gripping: false}
states:
  - name: Home
    transitions: [{event: Part, to: Reach}]
  - name: Reach
    tasks: [{sequence: [Move, Grip, {set: {gripping: true}}]}]
    transitions: [{outcome: success, to: Carry}, {outcome: failure, to: Release}]
  - name: Carry
    tasks: [{attempts: 3, Lift: }]
    transitions: [{outcome: success, to: Release}, {outcome: failure, to: Home}]
  - name: Release
    tasks: [{sequence: [{wait: 1s}, {set: {gripping: false}}]}]
    transitions: [{outcome: any, to: Home}]
---
scenario: day
step: 0.5
duration: 20
mocks: {Move: [running, success], Grip: success, Lift: success}
actors: [{id: arm, brain: arm}]
timeline: [{at: 1, actor: arm, send: Part}]
expect:
  - {actor: arm, always: not gripping or not in_state('Home')}
explore:
  may: [{actor: arm, send: Part}]
  mocks: {Move: [failure], Grip: [failure, running], Lift: [failure, running]}
