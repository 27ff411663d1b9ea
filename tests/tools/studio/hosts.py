"""The studio's two hosts, turned by hand. Their files are read again only after `edit`."""

from contextlib import closing

import treeai
from tests.tools.studio.client import Client, wait_until
from treeai._assets.assets import library_of
from treeai._assets.live.project import LiveProject
from treeai._tools.studio.player import Player
from treeai._tools.studio.serving import serve


class Host:
    def edit(self, old, new):
        assert old in self.path.read_text()
        self.path.write_text(self.path.read_text().replace(old, new))
        self.project.touch()
        self.settle()

    @property
    def hits(self):
        return [hit["text"] for hit in self.page.state["hits"]]

    @property
    def breakpoints(self):
        return self.page.state["breakpoints"]


class InScenario(Host):
    def __init__(self, stack, path, registry):
        self.path = path
        self.project = stack.enter_context(
            closing(LiveProject(library_of(treeai.load(path, registry=registry)).sources))
        )
        self.player = stack.enter_context(closing(Player(self.project, None)))
        server = stack.enter_context(closing(serve(self.project, self.player.debugger, self.player.handlers, 0)))
        self.page = stack.enter_context(Client(server.url, self.player.turn))
        self.player.set_speed(1000)
        self.settle()

    @property
    def world(self):
        return self.player.play.world

    def until(self, holds):
        wait_until(holds, self.player.turn)

    def settle(self):
        self.until(lambda: not self.project.is_held)
        self.player.turn()
        self.player.turn()
        self.until(lambda: not self.player.debugger.status["replaying"])

    def run(self):
        """The time at which it stops or ends."""
        self.page("debug.resume")
        self.until(lambda: self.player.debugger.is_paused)
        self.settle()
        return self.world.time

    def step(self, ticks=1):
        goal = self.world.time + ticks * self.player.play.scenario.step
        self.page("debug.step", ticks=ticks)
        self.until(lambda: self.world.time >= goal - 1e-9)
        self.settle()

    def restart(self, name=None):
        """As the button does, with the seed that is shown."""
        state = self.page.state
        self.page("scenario.start", name=name or state["scenario"], seed=None if name else state["seed"])
        self.settle()


class InGame(Host):
    """The manual's loop, with a default world that has one actor of the brain `guard`."""

    def __init__(self, stack, path, registry):
        self.path = path
        self.world = treeai.World(treeai.load(path, registry=registry))
        self.world.spawn("a", brain="guard")
        self.world.tick(0)
        self.studio = stack.enter_context(treeai.Studio(self.world))
        self.project = self.studio._running._project
        self.page = stack.enter_context(Client(self.studio.url, self.studio.poll))
        self.page("debug.pause")
        self.settle()

    def settle(self):
        self.studio.poll()

    def run(self):
        self.page("debug.resume")
        while self.studio.poll() and self.world.time < 20:
            self.world.tick(1)
        return self.world.time

    def step(self, ticks=1):
        self.page("debug.step", ticks=ticks)
        while self.studio.poll():
            self.world.tick(1)
