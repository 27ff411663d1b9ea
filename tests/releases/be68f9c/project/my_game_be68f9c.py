"""Your game's own tasks. treeai.yaml names this module as a plugin, and `treeai tasks` lists what it adds."""

import treeai


# A function is an instant task. This one is `Enrage` in YAML, and trees/raiders.yaml uses it. The type hints and
# the docstring are its whole declaration: they give its validation, its schema and its help.
def enrage(ctx: treeai.Context, factor: float = 1.5) -> None:
    """Makes the actor hit harder from now on.

    Args:
        factor: What its damage is multiplied by.
    """
    ctx.actor.damage *= factor
    ctx.actor.tags |= ["Status.Enraged"]


def register(registry: treeai.Registry) -> None:
    registry.task(enrage)
