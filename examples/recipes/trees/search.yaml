# Search where the prey was last seen.
#
# The first evaluator looks for prey. The second notes where it is, for as long as it is in sight. When the prey is gone,
# the hound runs to that spot and sniffs around. The root's transition takes up the chase again from any state, and `after`
# gives up on a spot that is too far away.
state_tree: hound
blackboard: {prey: null, last_seen: null}
evaluators:
  - FindNearest: {into: prey, team: other, within: 10}
  - {if: prey != null, set: {last_seen: =prey.position}}
transitions: [{if: prey != null, to: Chase}]
states:
  - name: Rest
  - name: Chase
    tasks: [{MoveTo: {to: =prey}, repeat: forever}]
    transitions: [{if: prey == null, to: Search}]
  - name: Search
    tasks:
      - sequence:
          - MoveTo: {to: =last_seen}
          - {name: Sniff, wait: 3s}
    transitions:
      - {outcome: any, to: Rest}
      - {after: 20s, to: Rest}
---
scenario: the_hound_searches_where_the_fox_was
step: 1
duration: 9
actors:
  - {id: rex, brain: hound, team: farm}
  - {id: fox, team: wild, position: [9, 0]}
timeline: [{at: 2, actor: fox, move: [9, 50]}]
expect:
  - {at: 1, actor: rex, state: Chase}
  - {at: 2, actor: rex, state: Search}
  - {at: 5, actor: rex, state: Search, that: "distance(self, [9, 0]) == 0"}
  - {at: 9, actor: rex, state: Rest}
