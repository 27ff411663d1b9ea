# Awareness grows only while the rule holds, and each level that it reaches is an event.
senses: wary
every: 0
sight: {range: 6, gain: 0.2, if: not candidate.hidden}
levels: {Curious: 0.4, Sure: 0.8}
---
state_tree: owl
blackboard: {spot: null}
states:
  - {name: Doze, transitions: [{event: Sense.Level.Curious, to: Peer, do: {set: {spot: =event.payload.position}}}]}
  - {name: Peer, transitions: [{event: Sense.Level.Sure, to: Swoop}]}
  - name: Swoop
---
scenario: out_of_the_grass
step: 1
duration: 5
actors:
  - {id: owl, brain: owl, senses: wary, team: birds}
  - {id: mouse, team: mice, position: [2, 5], properties: {hidden: true}}
timeline: [{at: 2, actor: mouse, set: {self.hidden: false}}]
expect:
  - {at: 1, actor: owl, that: contact() == null}
  - {at: 2, actor: owl, state: Doze, that: contact().awareness == 0.2 and contact().level == null}
  - {at: 3, actor: owl, state: Peer, that: "spot == [2, 5] and contact().level == 'Curious'"}
  - {at: 4, actor: owl, state: Peer}
  - {at: 5, actor: owl, state: Swoop}
