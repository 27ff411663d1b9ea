behavior_tree: marcher
description: Marches on the enemy's base, and fights whoever it meets.
blackboard:
  enemy: null
root:
  # A service runs on entry and then at intervals, while its node is running.
  services:
    - FindNearest: {team: other, within: 6, into: enemy}
      every: 0.5s
  # "Reactive" starts at the first branch in every tick, so a fight interrupts the march.
  reactive_selector:
    - name: Fight
      while: enemy != null
      sequence:
        - MoveTo: {to: =enemy, within: =self.range}
        - Attack: {target: =enemy}
    - name: Advance
      sequence:
        - March
        - StrikeBase
