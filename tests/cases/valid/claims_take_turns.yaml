# The horn rests for two seconds after each call. The line gives it to each herald in turn.
pool: horn
rest: 2s
---
behavior_tree: herald
blackboard: {calls: []}
root: {claim: horn, set: {calls: "=calls + [time]"}}
---
scenario: three_heralds
step: 1
duration: 10
actors: [{id: first, brain: herald}, {id: second, brain: herald}, {id: third, brain: herald}]
expect:
  - {at: 10, actor: first, that: "calls == [0, 6]"}
  - {at: 10, actor: second, that: "calls == [2, 8]"}
  - {at: 10, actor: third, that: "calls == [4, 10]"}
