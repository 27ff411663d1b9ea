# How many units one target takes. The world keeps one count for all of a team's squads, so they never pile on.
capacity_policy: default
max_assignees_per_target: 2
per: [team]                     # each team has its own count, so a friend's attackers never shut out its healer
rules:                          # the first that applies
  - {if: "has_tag(target, 'Target.Boss')", capacity: 4}
  - {if: "has_tag(target, 'Terrain.Cover')", capacity: 1}
