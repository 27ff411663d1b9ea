# If a storm comes while the second of two ferries waits for the berth, it never sails again.
# mend: {event: Calm, if: not waiting, to: Docked} -> {event: Calm, to: Docked}
state_tree: ferry
blackboard: {waiting: false}
shared: {berth: 1}
states:
  - name: Docked
    transitions: [{event: Depart, to: Sailing}]
  - name: Sailing
    tasks: [{wait: 3s}]
    transitions: [{event: Storm, to: Sheltering}, {outcome: any, to: Queueing, do: [{set: {waiting: true}}]}]
  - name: Queueing
    transitions:
      - {if: shared.berth > 0, to: Unloading, do: [{set: {shared.berth: 0, waiting: false}}]}
      - {event: Storm, to: Sheltering}
  - name: Unloading
    transitions: [{after: 2s, to: Docked, do: [{set: {shared.berth: 1}}]}]
  - name: Sheltering
    transitions: [{event: Calm, if: not waiting, to: Docked}]
---
scenario: day
step: 0.5
duration: 15
actors: [{id: a, brain: ferry}, {id: b, brain: ferry}]
timeline: [{at: 1, actor: a, send: Depart}]
expect:
  - {actor: b, can_return_to: Docked}
explore:
  may:
    - {actor: {one_of: [a, b]}, send: {one_of: [Depart, Storm, Calm]}}
