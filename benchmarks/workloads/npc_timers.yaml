behavior_tree: npc_timers
description: The npc's situations with cooldowns, timeouts, waits, a service, a parallel and subtrees.
blackboard: {hp: 100, dist: 30, noise: 0.0, near: false, acts: 0, work: 0, halts: 0}
root:
  services:
    - {set: {near: =dist < 20}, every: 50ms}
  reactive_selector:
    - while: hp < 20
      subtree: {tree: burst, with: {pause: 0.1}, link: &counters {acts: acts, work: work, halts: halts}}
    - while: near
      cooldown: 100ms
      subtree: {tree: burst, with: {pause: 0.2}, link: *counters}
    - if: noise > 0.5
      timeout: 300ms
      parallel: [Work, {Act: {}, repeat: 3}]
    - sequence: [{wait: [100ms, 400ms]}, Act]
---
behavior_tree: burst
blackboard: {pause: 0, acts: 0, work: 0, halts: 0}
root:
  sequence:
    - wait: =pause
    - Act
    - {Work: {}, timeout: 150ms, attempts: 2}
