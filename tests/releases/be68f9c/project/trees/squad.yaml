# A squad's brain. It runs on the squad's banner, and the units have no brains of their own: they follow orders.
# Each state runs a plan from plans/squad_plans.yaml. The plan says what is wanted, and the sources here say
# who takes part and what they can be sent at.
state_tree: squad
description: Rests by its banner, and fights while enemies are near.
blackboard:
  sight: 30
  enemies: 0

# Evaluators keep the blackboard fresh, whichever state is active.
evaluators:
  - CountActors: {team: other, within: =sight, into: enemies}
    every: 0.5s

states:
  # The first state that can be selected is the one that the tree starts in.
  - name: Idle
    tasks:
      - RunTacticalAssignmentPlan:
          plan: idle
          assignee_sources: [SquadMembers]
          target_sources:
            - Formation: {shape: wedge, spacing: 2}    # a slot for each unit, with the tip at the banner
    transitions:
      - {if: enemies > 0, to: Combat}

  - name: Combat
    tasks:
      # Leaving the state cancels this plan's orders and frees its claims, before Idle gives new ones.
      - RunTacticalAssignmentPlan:
          plan: combat
          assignee_sources: [SquadMembers]
          # A source tag says why something is a target. Each batch of the plan picks the tag that it needs.
          target_sources:
            - Actors: {team: other, within: =sight}
              source_tag: Source.Enemy
            # A query generates items, tests them and picks: the two rocks nearest to the banner.
            - Query:
                generate: {Actors: {tags: [Terrain.Cover]}}
                tests:
                  - where: distance(candidate, context) <= 15
                  - score: -distance(candidate, context)
                pick: {best: 2}
              source_tag: Source.Cover
            - Actors: {team: same, tags: [Role], within: =sight}
              source_tag: Source.Ally
    transitions:
      # The delay keeps a squad from standing down in a short lull.
      - {if: enemies == 0, delay: 2s, to: Idle}
