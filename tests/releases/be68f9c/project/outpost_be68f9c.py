"""The outpost's plugin: a long task with state of its own to save."""

import treeai


class Pace(treeai.Task):
    """Takes some steps, each of a random length."""

    steps: int
    _taken: int = 0

    def tick(self, ctx):
        ctx.actor.position += (0, ctx.random.uniform(-1, 1) * ctx.dt)
        self._taken += 1
        return treeai.Status.RUNNING if self._taken < self.steps else treeai.Status.SUCCESS


def register(registry):
    registry.task(Pace)
