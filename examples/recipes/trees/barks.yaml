# Barks that do not talk over each other.
#
# One soldier of a team speaks at a time, and two seconds of quiet follow. A refused claim starts no cooldown, so a soldier
# who was kept quiet speaks next. The bark runs beside his work, and never holds it up.
pool: voice
per: [team]
rest: 2s
---
behavior_tree: soldier
root:
  parallel:
    - StandGuard
    - repeat: forever
      attempts: forever
      sequence:
        - {name: Bark, cooldown: 10s, claim: voice, sequence: [Say, {wait: 1s}]}
---
scenario: one_voice_at_a_time
duration: 7
mocks: {StandGuard: running, Say: success}
actors:
  - {id: ada, brain: soldier, team: red}
  - {id: ben, brain: soldier, team: red}
  - {id: cas, brain: soldier, team: red}
expect:
  - {at: 0.5, actor: ada, that: "holders('voice') == [self]"}
  - {at: 2, actor: ben, that: "holders('voice') == [] and room('voice') == 0"}
  - {at: 3.5, actor: ben, that: "holders('voice') == [self]"}
  - {at: 6.5, actor: cas, that: "holders('voice') == [self]"}
