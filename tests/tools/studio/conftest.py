"""The studio's page in a real browser, and the servers that it is opened on."""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack, closing

import pytest

from treeai._assets.live.project import LiveProject
from treeai._assets.workspace import Workspace
from treeai._tools.studio.player import Player
from treeai._tools.studio.serving import serve

PATIENCE = 30_000  # milliseconds. It only keeps a fault from hanging the tests


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def page(browser, stack):
    """Fails the test if the page throws, or asks for anything that is not on this machine."""
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE)
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(PATIENCE)
    faults = []
    page.on("pageerror", lambda error: faults.append(error.stack or error.message))
    page.on("request", lambda one: one.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(one.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def loop(stack):
    """Calls a function again and again on a thread, as a game's loop would, until the test ends."""

    def loop(turn):
        is_over = threading.Event()

        def run():
            while not is_over.wait(0.001):
                turn()

        thread = threading.Thread(target=run)
        thread.start()
        stack.callback(thread.join)
        stack.callback(is_over.set)

    return loop


@pytest.fixture
def open_studio(page, stack, loop):
    """Opens the page on a file's scenarios, and gives the player, whose world a test can read while it is paused."""

    def open_studio(path, name=None):
        sources = Workspace().sources(path)
        project = stack.enter_context(closing(LiveProject(sources)))
        player = stack.enter_context(closing(Player(project, name)))
        server = stack.enter_context(closing(serve(project, player.debugger, player.handlers, 0)))
        loop(player.turn)
        page.goto(server.url)
        return player

    return open_studio


@pytest.fixture
def open_process(page, stack):
    """Starts Python with some arguments, opens the page at the address that it prints, and gives the process."""

    def open_process(*arguments):
        command = [sys.executable, *map(str, arguments)]
        environment = os.environ | {"SDL_VIDEODRIVER": "dummy"}
        process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment))
        stack.callback(process.kill)
        page.goto(next(line for line in process.stdout if line.startswith("http://")).strip())
        return process

    return open_process


@pytest.fixture
def host(stack, write, registry, monkeypatch):
    """Starts one of hosts.py on a text."""
    monkeypatch.setattr(LiveProject, "_watch", None)  # no watcher, which would count each edit a second time
    return lambda kind, text: kind(stack, write(text), registry)
