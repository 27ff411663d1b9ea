# A gun with no senses fires at what its spotter sees, ignores what nobody sees, and shells the last known place.
senses: binoculars
every: 0
sight: {range: 20}
---
command: aim
target: actor
---
command: shell
target: location
---
unit: gun
intents: {Intent.Direct: aim, Intent.Blind: shell}
---
behavior_tree: battery
root:
  RunTacticalAssignmentPlan:
    inline_plan:
      batches:
        - {intent: Intent.Direct, target_filters: [{SourceTag: {allowed: [Source.Live]}}]}
        - {intent: Intent.Blind, target_filters: [{SourceTag: {allowed: [Source.Old]}}]}
    assignee_sources: [SquadMembers]
    target_sources:
      - {Contacts: {of: squad, visible: true}, source_tag: Source.Live}
      - {Contacts: {of: squad, visible: false}, source_tag: Source.Old}
---
scenario: indirect_fire
step: 1
duration: 2
actors:
  - {id: officer, brain: battery, squad: battery, team: blue}
  - {id: gun, unit: gun, squad: battery, team: blue}
  - {id: spotter, senses: binoculars, squad: battery, team: blue, position: [0, 100]}
  - {id: spy, team: red, position: [0, 2]}
  - {id: tank, team: red, position: [0, 150]}
timeline: [{at: 1, actor: tank, move: [0, 110]}, {at: 2, actor: tank, move: [0, 200]}]
expect:
  - {at: 0, orders: {gun: null}}
  - {at: 1, orders: {gun: [aim, tank]}}
  - {at: 2, actor: gun, that: "self.order.command == 'shell' and self.order.target.position == [0, 110]"}
