# A hound's tree and a captain's plan share two tokens. The command's own claim takes no more room.
pool: reach
capacity: 2
---
behavior_tree: hound
root: {max_runs: 1, claim: {pool: reach, target: knight}, wait: 1s}
---
command: strike
target: actor
run: {claim: {pool: reach, target: =target}, KeepRunning: }
---
unit: footman
intents: {Intent.Engage: strike}
---
behavior_tree: captain
root:
  RunTacticalAssignmentPlan:
    inline_plan: {batches: [{intent: Intent.Engage, pool: reach}]}
    assignee_sources: [SquadMembers]
    target_sources: [{Actors: {team: other}}]
---
scenario: a_hound_and_a_squad
step: 1
duration: 2
actors:
  - {id: knight, team: blue}
  - {id: rex, brain: hound, team: red}
  - {id: cap, brain: captain, squad: van, team: red}
  - {id: left, unit: footman, squad: van, team: red}
  - {id: right, unit: footman, squad: van, team: red}
expect:
  - {at: 0, actor: cap, orders: {left: [strike, knight], right: null}, why: {right: capacity}}
  - {at: 0, that: "[one.id for one in holders('reach', 'knight')] == ['rex', 'left']"}
  - {at: 2, orders: {left: [strike, knight], right: [strike, knight]}}
  - {at: 2, that: "[one.id for one in holders('reach', 'knight')] == ['left', 'right']"}
