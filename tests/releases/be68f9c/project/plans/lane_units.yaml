# `power` is the damage that a unit does to the enemy's base. The lanes track every actor with a side and a power.
unit: scout
properties: {power: 3, health: 20, speed: 6, range: 1.5, damage: 5, accuracy: 0.7}
---
unit: ogre
properties: {power: 40, health: 80, speed: 4, range: 1.5, damage: 14, accuracy: 0.7}
---
unit: guard
properties: {power: 10, health: 60, speed: 5, range: 1.5, damage: 12, accuracy: 0.7}
