"""Blows, healing, cover and death. Melee, ranged and stationary attackers differ only in `range` and `speed`."""

from treeai import Actor, Context, Status, Task, distance
from treeai.sandbox._facing import turn
from treeai.sandbox._properties import TOLERANCE, amount, is_alive


class _Action(Task):
    """Done to a target in range. The wait is kept on the actor, so that a change of orders does not shorten it."""

    target: Actor

    def tick(self, ctx: Context) -> Status:
        actor = ctx.actor
        if not is_alive(self.target) or distance(actor, self.target) > amount(actor, "range") + 2 * TOLERANCE:
            return Status.FAILURE
        turn(ctx, self.target.position)
        if ctx.time < amount(actor, "ready_at") - TOLERANCE:
            return Status.RUNNING
        actor.ready_at = ctx.time + amount(actor, "reload")
        self.act(ctx)
        return Status.SUCCESS

    def act(self, ctx: Context) -> None:
        raise NotImplementedError


class Attack(_Action):
    """Waits until it has reloaded, then strikes once. A target that is left without health is removed.

    Fails if the target is out of `range`, or has no health.

    Attributes:
        target: An actor with `health`.
    """

    def act(self, ctx: Context) -> None:
        if ctx.random.random() < amount(ctx.actor, "accuracy"):
            damage = amount(ctx.actor, "damage") * max(1 - amount(self.target, "protection"), 0)
            self.target.health = max(self.target.health - damage, 0)
            if self.target.health == 0:
                ctx.world.remove(self.target)


class Heal(_Action):
    """Waits until it has reloaded, then restores `healing` health once.

    Fails if the target is out of `range`, or has no health.

    Attributes:
        target: An actor with `health`. It gets no more than its `max_health`.
    """

    def act(self, ctx: Context) -> None:
        healed = min(self.target.health + amount(ctx.actor, "healing"), amount(self.target, "max_health"))
        self.target.health = max(self.target.health, healed)


class TakeCover(Task):
    """Takes less damage, until it is interrupted.

    Attributes:
        protection: The share of each blow that it is spared, from 0 to 1.
    """

    protection: float = 0.5

    def enter(self, ctx: Context) -> None:
        self._before = amount(ctx.actor, "protection")
        ctx.actor.protection = max(self._before, self.protection)

    def exit(self, ctx: Context, outcome: Status) -> None:
        ctx.actor.protection = self._before
