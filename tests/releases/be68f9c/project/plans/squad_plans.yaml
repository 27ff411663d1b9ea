# A plan speaks only of intents. What an intent means to each kind of unit is in squad_units.yaml.
# Batches choose in order, and each gets the units that the earlier ones left.
plan: idle
description: Those who can walk form up at the banner, and the rest stay put.
reevaluation_interval: 1s
batches:
  - name: Front
    intent: Intent.Follow
    assignee_filters:
      - Tags: {any: [Role.Fighter.Melee]}
    score_adjustment: -10 * distance(target, context)    # swordsmen take the slots nearest to the banner
    keep_bonus: 5                                        # so that nobody changes places on the way
  - name: Follow
    intent: Intent.Follow
    keep_bonus: 5
  - name: Hold
    intent: Intent.Hold
---
plan: combat
description: Attack where there is room, take cover where there is not, and tend the wounded.
reevaluation_interval: 1s
batches:
  - name: Engage
    intent: Intent.Engage
    assignee_filters:
      - Tags: {any: [Role.Fighter]}           # this matches Role.Fighter.Melee and the like
    target_filters:
      - SourceTag: {allowed: [Source.Enemy]}
    allocator: GreedyWithCapacity             # the best pairing first. Optimal seeks the best total instead
    keep_bonus: 5                             # so that nobody switches targets for a slight gain

  # Fighters for whom no enemy had room.
  - name: HoldPosition
    intent: Intent.HoldPosition
    target_filters:
      - SourceTag: {allowed: [Source.Cover]}
    keep_bonus: 5

  - name: Support
    intent: Intent.Support
    target_filters:
      - SourceTag: {allowed: [Source.Ally]}
    keep_bonus: 15
