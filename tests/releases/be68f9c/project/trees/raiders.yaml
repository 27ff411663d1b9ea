# The squads' enemies. They use no plan: each goes for whoever is nearest.
behavior_tree: raider
description: Closes in on the nearest defender and strikes.
blackboard:
  victim: null
root:
  # A brain that finishes starts again on the next tick, so this looks around after every blow.
  sequence:
    - FindNearest: {team: other, tags: [Role], into: victim}
    - MoveTo: {to: =victim, within: =self.range}     # "=" makes a value an expression
      timeout: 1s                                    # someone else may be nearer by then
    - Attack: {target: =victim}
---
behavior_tree: boss
description: A raider that hits harder once it is badly hurt.
root:
  # A selector takes the first branch that does not fail.
  selector:
    - name: Lose temper
      if: self.health < self.max_health / 2
      max_runs: 1
      sequence:
        - Enrage: {factor: 1.5}       # a custom task, from my_game.py
        - log: flies into a rage      # `treeai run` and the replay page show this
    - subtree: raider
---
behavior_tree: raid
description: Sends two waves of raiders and then the boss, each once the last is beaten.
blackboard:
  waves: [3, 6]
  pause: 5
  raiders: 0
shared:                # keys on the world's one shared blackboard, which the scenario reads too
  waves_beaten: 0
root:
  sequence:
    - for_each:
        in: =waves
        as: size
        do:
          sequence:
            - Spawn: {unit: raider, brain: raider, team: red, count: =size, scatter: 6}
            - &until_beaten          # a YAML anchor, used again below
              name: Until beaten
              attempts: forever
              sequence:
                - CountActors: {team: red, into: raiders}
                - condition: raiders == 0
                - set: {shared.waves_beaten: =shared.waves_beaten + 1}
            - wait: =pause
    - Spawn: {unit: boss, brain: boss, team: red, id: boss}
    - *until_beaten
    - KeepRunning                    # or the raid would start again
