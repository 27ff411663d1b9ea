# The guards and the thief of scenarios/heist.yaml.

# What a guard notices. Seeing takes time: a glimpse makes him suspicious, and a good look makes him sure.
senses: lantern
sight: {range: 11, lose_range: 13, cone: 100, gain: 0.8, if: "line_of_sight(self, candidate)"}
hearing: {range: 9}
hold: 3s                              # he remembers for this long,
decay: 0.25                           # and then loses this much awareness a second
levels: {Suspicious: 0.3, Alert: 1}
---
# Attack tokens. Only two guards go for one intruder at a time.
pool: scuffle
capacity: 2
---
# One shout at a time, and then some quiet.
pool: alarm_cry
rest: 10s
---
state_tree: vault_guard
blackboard: {post: =self.position, watched: null, spot: null}
states:
  - name: Calm
    transitions:                      # these hold in all the states below
      - {if: "contact() and contact().visible and contact().level == 'Alert'", to: Chase}
      - {event: Sense.Level, to: Search, do: {set: {spot: =event.payload.position}}}
      - {event: Sense.Heard, to: Search, do: {set: {spot: =event.payload.position}}}
    states:
      - name: Watch
        tasks:
          - sequence: [{MoveTo: {to: =post}}, {Face: {to: =watched}}, KeepRunning]
      - name: Search
        tasks:
          - sequence: [{MoveTo: {to: =spot, within: 1}}, {wait: 6s}]
        transitions: [{outcome: any, to: Watch}]

  - name: Chase
    tasks:
      - name: Shout                   # tells the others where the intruder is, unless one of them just has
        background: true
        claim: alarm_cry
        Notice: {target: =contact().actor, observers: {Actors: {team: same}}}
      - repeat: forever
        reactive_selector:
          - name: Fight
            claim: {pool: scuffle, target: =contact().actor}
            repeat: forever
            selector: [{Attack: {target: =contact().actor}}, {MoveTo: {to: =contact().actor, within: 1}}]
          - name: Hang back           # without a token, he is in line for one
            sequence: [{MoveTo: {to: =contact().actor, within: 5}}, {Face: {to: =contact().actor}}]
    transitions:
      - if: not (contact() and contact().visible)
        to: Search                    # where he last saw the intruder, or here if it has left the game
        do: {set: {spot: =(contact() or self).position}}
---
behavior_tree: burglar
blackboard: {has_jewel: false}
root:
  sequence:
    - wait: 1s
    - name: Throw a stone             # nobody made this noise, so it gives nobody away
      MakeNoise: {by: null, position: [19, 18], tag: Stone}
    - wait: 1.5s
    - name: Sneak in
      MoveTo: {to: jewel, within: 0.5}
    - name: Pick the lock
      wait: 1.5s
    - set: {has_jewel: true}
    - name: Sneak out
      MoveTo: {to: [14, 10]}
    - set: {self.speed: 5.5}
    - name: Run
      sequence: [{MoveTo: {to: [3, 10]}}, {MoveTo: {to: [-1, 9]}}, {MoveTo: {to: [-1, -6]}}]
    - KeepRunning
