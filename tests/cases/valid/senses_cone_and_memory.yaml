# A sentry sees only ahead and in range, keeps a target a little further out, and forgets it by degrees.
senses: sentry
every: 0
sight: {range: 8, lose_range: 11, cone: 100}
decay: 0.25
---
scenario: a_fox_goes_by
step: 1
duration: 7
actors:
  - {id: sentry, senses: sentry, team: farm, properties: {facing: [0, 1]}}
  - {id: hen, team: farm, position: [0, 1]}
  - {id: fox, team: wild, position: [0, -2]}
timeline:
  - {at: 1, actor: fox, move: [0, 10]}
  - {at: 2, actor: fox, move: [3, 4]}
  - {at: 3, actor: fox, move: [0, 10]}
  - {at: 4, actor: fox, move: [0, 12]}
expect:
  - {at: 0, actor: sentry, that: contact() == null}
  - {at: 1, actor: sentry, that: contact() == null}
  - {at: 2, actor: sentry, that: "contact().actor.id == 'fox' and contact().visible and contact().awareness == 1"}
  - {at: 3, actor: sentry, that: contact().visible and len(contacts()) == 1}
  - {at: 4, actor: sentry, that: "contact().position == [0, 10] and contact().awareness == 0.75 and not contact().visible"}
  - {at: 6, actor: sentry, that: contact().age == 3 and contact().awareness == 0.25}
  - {at: 7, actor: sentry, that: contact() == null}
