behavior_tree: colonist
blackboard: {home: null, threat: null, call: null}
root:
  services: [{every: 0.5s, LookFor: {team: wolves, within: 8, into: threat}}]
  repeat: forever
  reactive_selector:
    - name: Raise the alarm
      if: threat != null
      cooldown: 5s
      result: failure
      send: {event: Alarm, to: {Actors: {team: same, within: 6}}, payload: {at: =threat.position}}
    - name: Flee
      while: self.health < 20 and threat != null
      subtree: {tree: retreat, with: {shelter: =home}}
    - subtree: {tree: fight, with: {damage: 6}, link: {foe: threat}}
    - name: Tend wounds
      sequence:
        - IsHurt: {share: 0.6}
        - {cooldown: 4s, Bandage: {points: 10}}
    - name: Rally
      if: call != null
      on_exit: {set: {call: null}}
      timeout: 2s
      GoTo: {to: =call.payload.at, within: 3}
    - race:
        - wait_for: {event: Alarm, into: call}
        - utility_selector:
            - {score: self.hunger, subtree: {tree: eat, with: {store: =home}}}
            - {score: self.fatigue, subtree: nap}
            - {score: 0.7, subtree: {tree: forage, with: {store: =home}}}
            - {score: 0.6, subtree: {tree: roam, with: {around: =home, radius: 8}}}
---
behavior_tree: wolf
blackboard: {home: null, prey: null}
root:
  services: [{every: 0.4s, LookFor: {team: colonists, within: 10, into: prey}}]
  repeat: forever
  reactive_selector:
    - name: Slink away
      while: self.health < 10 and distance(self, home) > 2
      subtree: {tree: retreat, with: {shelter: =home}}
    - subtree: {tree: fight, with: {damage: 14}, link: {foe: prey}}
    - sequence:
        - IsHurt: {share: 0.6}
        - {cooldown: 4s, Bandage: {points: 10}}
    - subtree: {tree: roam, with: {around: =home, radius: 14}}
---
behavior_tree: fight
blackboard: {foe: null, damage: 1}
root:
  while: foe != null and not foe.removed and distance(self, foe) < 12
  selector:
    - sequence:
        - {timeout: 2s, GoTo: {to: =foe, within: 1.5}}
        - Strike: {whom: =foe, damage: =damage}
    - set: {foe: null}
---
behavior_tree: retreat
blackboard: {shelter: null}
root:
  on_exit: {set: {self.running: false}}
  sequence:
    - set: {self.running: true}
    - GoTo: {to: =shelter}
    - wait: 1s
---
behavior_tree: eat
blackboard: {store: null}
root:
  sequence:
    - condition: store.food > 0
    - GoTo: {to: =store}
    - {while: store.food > 0, wait: 1s}
    - set: {store.food: =store.food - 1, self.hunger: 0}
---
behavior_tree: nap
root:
  sequence:
    - wait: 2s
    - set: {self.fatigue: 0}
---
behavior_tree: forage
blackboard: {store: null, bush: null}
root:
  sequence:
    - FindBush: {within: 12, into: bush}
    - while: bush.food > 0
      timeout: 3s
      GoTo: {to: =bush}
    - Pick: {bush: =bush, most: 3}
    - GoTo: {to: =store}
    - set: {store.food: =store.food + self.load, self.load: 0}
---
behavior_tree: roam
blackboard: {around: null, radius: 5, spot: null}
root:
  sequence:
    - PickSpot: {around: =around, radius: =radius, into: spot}
    - GoTo: {to: =spot}
    - wait: 0.5s
