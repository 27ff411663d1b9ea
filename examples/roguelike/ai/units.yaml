# The game keeps each kind's health, power and speed. A second of treeai's is a round of the game.
senses: asleep
hearing: {range: 3}             # a step carries 3 tiles, and a blow 6
---
senses: awake
extends: asleep
sight: {range: 8, if: "in_view(self, candidate)"}
hold: 6
decay: 0.25                     # so the hero is forgotten ten rounds after he was last sensed
---
{unit: orc, brain: monster, senses: asleep}
---
{unit: bat, brain: bat, senses: asleep}
---
{unit: ogre, brain: ogre, senses: asleep}
---
{unit: hero}
---
{unit: potion, tags: [Potion]}
