# A troll fills the pool alone. The goblin's refusals are no runs, so it enters as soon as the troll is gone.
pool: reach
capacity: 3
---
behavior_tree: fighter
root: {cooldown: 30s, max_runs: 1, claim: {pool: reach, target: knight, cost: =self.bulk}, Strike: }
---
scenario: a_troll_leaves_no_room
step: 1
duration: 3
mocks: {Strike: running}
actors:
  - {id: knight}
  - {id: troll, brain: fighter, properties: {bulk: 3}}
  - {id: goblin, brain: fighter, properties: {bulk: 1}}
timeline: [{at: 3, actor: troll, remove: true}]
expect:
  - {at: 2, actor: goblin, status: failure, that: "room('reach', 'knight') == 0"}
  - {at: 3, actor: goblin, calls: [enter Strike, tick Strike]}
  - {at: 3, actor: goblin, that: "holders('reach', 'knight') == [self] and room('reach', 'knight') == 2"}
