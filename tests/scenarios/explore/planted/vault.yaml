# Four right digits in a row open it even while it is sealed. A wrong digit starts over.
# mend: {event: Key, if: event.payload.digit == 4, to: Open} -> {event: Key, if: event.payload.digit == 4 and not sealed, to: Open}
state_tree: vault
blackboard: {sealed: false}
states:
  - name: Zero
    transitions:
      - {event: Key, if: event.payload.digit == 7, to: One}
      - {event: Seal, do: [{set: {sealed: true}}]}
  - name: One
    transitions: [{event: Key, if: event.payload.digit == 2, to: Two}, {event: Key, to: Zero}]
  - name: Two
    transitions: [{event: Key, if: event.payload.digit == 9, to: Three}, {event: Key, to: Zero}]
  - name: Three
    transitions: [{event: Key, if: event.payload.digit == 4, to: Open}, {event: Key, to: Zero}]
  - name: Open
    transitions: [{after: 2s, to: Zero}]
---
scenario: day
step: 0.5
duration: 20
actors: [{id: safe, brain: vault}]
expect:
  - {actor: safe, always: not (sealed and in_state('Open'))}
explore:
  may:
    - {actor: safe, send: Key, payload: {digit: {between: [0, 9]}}}
    - {actor: safe, send: Seal}
