# A thief draws a guard from the vault with a stone, takes the jewel, is seen, and gets away. It is all YAML.
#   treeai studio heist                       click a guard for his cone, his memory and his reasons
#   treeai explain heist --at 0 --actor gus
scenario: heist
description: A thief robs a vault that three guards watch.
step: 0.1
duration: 35
bounds: [[-3, -7], [31, 22]]
game:
  Sandbox:
    walls:
      - [[22, 8.5], [22, 5], [29, 5], [29, 15], [22, 15], [22, 11.5]]   # the vault, with its door to the west
      - [[12, 7], [18, 7]]                                              # a hedge to hide behind
      - [[4, 14], [4, 20], [13, 20], [13, 14], [10, 14]]                # the guardroom
      - [[1, 21], [1, 11.5]]                                            # the outer wall, north of the gate
      - [[1, 8.5], [1, 0], [30, 0]]                                     # and south of it

actors:
  - &guard
    id: gus
    brain: vault_guard
    senses: lantern
    team: watch
    position: [21, 10]
    blackboard: {watched: [0, 10]}
    properties: {facing: 180}
  - {<<: *guard, id: hal, position: [8, 15], blackboard: {watched: [4, 17]}}
  - {<<: *guard, id: ivy, position: [5, 16], blackboard: {watched: [9, 20]}}
  - {id: jewel, position: [25, 10]}
  - {id: thief, brain: burglar, team: gang, position: [14, 5.5], properties: {speed: 2.5, health: 100, max_health: 100}}

# `treeai test` checks that the story goes like this.
expect:
  - description: The thief is near and in Gus's cone, but the hedge hides him.
    at: 0
    actor: gus
    state: Calm/Watch
    that: contact() == null and not line_of_sight(self, actor('thief'))
  - description: Gus hears the stone land, and goes to look.
    at: 2
    actor: gus
    state: Calm/Search
    that: spot == [19, 18]
  - description: Behind his back, the thief takes the jewel.
    at: 9
    actor: thief
    that: has_jewel and contacts(actor('gus')) == []
  - description: On his way back, Gus catches a glimpse. He is not sure yet.
    at: 10.5
    actor: gus
    state: Calm/Search
    that: contact().level == 'Suspicious'
  - description: Now he is, and shouts. Ivy has seen nothing, but knows where to go.
    at: 11.2
    actor: ivy
    state: Calm/Search
    that: contact().sense == 'notice' and in_state(actor('gus'), 'Chase')
  - description: All three give chase. Two hold the attack tokens, and Ivy hangs back.
    at: 13
    actor: ivy
    state: Chase
    that: holders('scuffle', 'thief') == [actor('gus'), actor('hal')]
  - description: The thief slips round the gate. They search where they last saw him, which is not where he is.
    at: 20
    actor: gus
    state: Calm/Search
    that: distance(self, contact().position) < 2 and distance(self, actor('thief')) > 10 and room('scuffle', 'thief') == 2
  - description: They forget him, and go back to their posts.
    at: 35
    actor: gus
    state: Calm/Watch
    that: contact() == null and self.position == post

  # These hold whatever happens. `treeai explore heist` tries to break them, with the inputs below.
  - {actor: gus, whenever: {event: Sense.Heard}, within: 1s, that: not in_state('Watch')}
  - description: Once Gus is sure, by his own eyes or by a shout, he gives chase or looks in the right place.
    actor: gus
    whenever: {event: Sense.Level.Alert}
    within: 0.5s
    that: in_state('Chase') or contact() == null or (spot and distance(spot, contact().position) < 0.1)
  - {actor: gus, can_return_to: Watch}

explore:
  may:
    - {noise: {position: {between: [[-3, -7], [31, 22]]}}}
    - {actor: thief, noise: {loudness: {between: [1, 3]}}}
    - {actor: thief, move: {between: [[-3, -7], [31, 22]]}}
    - {actor: {one_of: [gus, hal, ivy, thief]}, remove: true}
