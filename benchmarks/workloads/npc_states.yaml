state_tree: npc_states
description: The npc's situations as nested states, with an evaluator, conditions and timers.
blackboard: {hp: 100, dist: 30, noise: 0.0, near: false, acts: 0, work: 0, halts: 0}
evaluators:
  - {set: {near: =dist < 20}, every: 50ms}
transitions:
  - {if: hp < 20, to: Flee, priority: 1}
states:
  - name: Calm
    transitions: [{if: near, to: Fight}]
    states:
      - {name: Patrol, tasks: [Act, Work], transitions: [{if: noise > 0.5, to: Search}]}
      - {name: Search, tasks: [Act, Work], transitions: [{if: noise <= 0.5, delay: 100ms, to: Patrol}]}
  - name: Fight
    tasks: [Work]
    transitions: [{if: not near, to: Calm}]
    states:
      - {name: Aim, tasks: [{wait: 200ms}], transitions: [{outcome: success, to: next}]}
      - {name: Fire, tasks: [Act], transitions: [{after: 100ms, to: Aim}]}
  - {name: Flee, tasks: [Act, Work], transitions: [{if: hp >= 20, to: Calm}]}
