# The rate divides by zero when the tank is at exactly its mark.
# mend: self.level <= mark -> self.level < mark
behavior_tree: pump
blackboard: {mark: 640, rate: 0}
root:
  reactive_selector:
    - {while: self.off, Rest: }
    - if: self.level <= mark
      sequence: [{wait: 1s}, {condition: self.level <= mark}, {set: {rate: =100 / (mark - self.level)}}]
    - Rest
---
scenario: day
step: 0.5
duration: 20
mocks: {Rest: running}
actors: [{id: p, brain: pump, properties: {level: 1000, off: false}}]
timeline: [{at: 1, actor: p, set: {self.level: 100}}]
expect:
  - {at: 3, actor: p, that: rate > 0}
explore:
  may:
    - {actor: p, set: {self.level: {between: [0, 1000]}}}
    - {actor: p, set: {self.off: {one_of: [false, true]}}}
