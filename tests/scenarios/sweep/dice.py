"""A small project to sweep, with a plugin that imports a module beside it."""

ASSETS = """
behavior_tree: roller
blackboard: {bonus: 0, label: plain, fragile: false}
shared: {total: 0}
root:
  set: {shared.total: "=roll(fragile) + bonus + len([label]) - 1"}
---
scenario: dice
duration: 0
actors: [{id: player, brain: roller}]
metrics:
  total: shared.total
  won: shared.total > 3
"""
PLUGIN = """
import os
import time
from pathlib import Path

def roll(ctx, fragile):
    from dice_rules import SIDES

    value = ctx.random.randint(1, SIDES)
    if value == 1 and fragile:
        trouble(fragile)
    return value

def trouble(kind):
    if kind == "crash":
        os._exit(1)
    if kind == "interrupt":
        if Path("armed").exists():
            raise KeyboardInterrupt
    elif kind == "stall":
        flag = Path(os.environ.get("STALL_FLAG", ""))
        if flag.name and not flag.exists():
            flag.write_text(str(os.getpid()))
            time.sleep(120)
    else:
        raise RuntimeError("the die\\nbroke")

def register(registry):
    registry.function(roll)
"""


def write_project(write):
    write("{assets: [ai], plugins: [dice_game]}", "treeai.yaml")
    write(ASSETS, "ai/dice.yaml")
    write(PLUGIN, "dice_game.py")
    write("SIDES = 6", "dice_rules.py")
