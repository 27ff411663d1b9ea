pool: melee
description: Two orcs fight the hero at a time. The others wait in line.
capacity: 2
---
pool: voice
description: One orc shouts, and the others then keep quiet for a while.
rest: 20
---
pool: potions
description: Only one orc goes for each potion.
---
state_tree: monster
description: An orc, and what the other monsters start from.
blackboard: {foe: null, potion: null, is_hurt: false, caution: 0.5}
evaluators:
  - set: {foe: =contact(), is_hurt: =self.health < self.max_health * caution}
states:
  - name: Asleep
    tasks: [{set: {self.senses: asleep}, background: true}]
    transitions: [{event: Sense.Heard, to: Waking}]

  - name: Waking
    tasks: [{set: {self.senses: awake}}, {Emote: {deed: wakes up}}]
    transitions: [{outcome: success, to: Awake}]

  - name: Awake
    if: foe != null
    transitions:
      - {if: foe == null, to: Asleep, priority: 1}
      - {if: is_hurt, to: Hurt}
    states:
      - name: Hurt
        if: is_hurt
        transitions: [{if: not is_hurt, to: Awake, reenter: true}]
        states:
          - name: Potion
            tasks:
              - claim: {pool: potions, target: {Actors: {tags: [Potion], within: 10}}, into: potion}
                repeat: forever
                selector: [{Drink: {potion: =potion}}, {StepTo: {place: =potion.position}}]
            transitions: [{outcome: failure, to: Flee}]
          - name: Flee
            tasks:
              - repeat: forever
                selector:
                  - {name: Limp away, chance: 0.8, StepAway: {place: =foe.position}}
                  - Attack: {victim: =foe.actor}
                  - {name: Cower, Succeed: , ends_turn: true}

      - name: Fight
        if: foe.visible
        transitions: [{if: not foe.visible, to: Search}]
        tasks:
          - repeat: forever
            selector:
              - name: Shout
                claim: voice
                sequence:
                  - MakeNoise: {loudness: 4}
                  - Notice: {target: =foe.actor, observers: {Actors: {team: same, within: 12}}}
                  - Emote: {deed: shouts}
              - name: Take a turn at the foe
                while: chebyshev(self, foe.actor) <= 2
                claim: {pool: melee, target: =foe.actor}
                repeat: 3
                selector: [{Attack: {victim: =foe.actor}}, {StepTo: {place: =foe.position}}]
              - {if: "chebyshev(self, foe.actor) > 2", StepTo: {place: =foe.position}}
              - {if: "chebyshev(self, foe.actor) == 1", StepAway: {place: =foe.position}}
              - {name: Wait, Succeed: , ends_turn: true}

      - name: Search
        transitions: [{if: foe.visible, to: Fight}]
        tasks:
          - repeat: forever
            selector:
              - StepTo: {place: =foe.position}
              - {name: Look round, Succeed: , ends_turn: true}
---
state_tree: bat
extends: monster
description: It has two turns in a round, so it bites and is mostly gone again.
blackboard: {caution: 0}
states:
  - name: Awake
    states:
      - name: Fight
        tasks:
          - repeat: forever
            selector:
              - sequence:
                  - Attack: {victim: =foe.actor}
                  - {StepAway: {place: =foe.position}, chance: 0.8}
              - {StepTo: {place: =foe.position}, result: success}
---
state_tree: ogre
extends: monster
description: It has a turn in every other round, and a blow takes it two.
blackboard: {caution: 0}
states:
  - name: Awake
    states:
      - name: Fight
        tasks:
          - repeat: forever
            selector:
              - if: chebyshev(self, foe.actor) == 1
                sequence: [{Emote: {deed: raises its club}}, {Attack: {victim: =foe.actor}}]
              - {StepTo: {place: =foe.position}, result: success}
