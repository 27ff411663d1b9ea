"""A page without a browser: requests over a real websocket, to a world that is polled meanwhile."""

import json
import time
from contextlib import ExitStack

from websockets.sync.client import connect

import treeai


def socket_of(url):
    return f"ws{url.removeprefix('http')}socket"


class Client(ExitStack):
    """`turn` is called while it waits for an answer, as a game's loop would run."""

    def __init__(self, url, turn=lambda: None):
        super().__init__()
        self.turn = turn
        self.socket = self.enter_context(connect(socket_of(url), max_size=None, proxy=None))

    def exchange(self, message):
        self.socket.send(message)
        while True:
            try:
                return json.loads(self.socket.recv(0.001))
            except TimeoutError:
                self.turn()

    def __call__(self, method, **params):
        answer = self.exchange(json.dumps({"id": 1, "method": method, "params": params}))
        if "error" in answer:
            raise treeai.Error(answer["error"])
        return answer["result"]

    @property
    def state(self):
        return self("debug.view")["state"]

    def values(self, actor, *expressions):
        found = self("debug.watch", actor=actor, expressions=list(expressions))["values"]
        return [one.get("value", one.get("error")) for one in found]


def wait_until(holds, turn):
    """Turn a loop until something holds. The limit only keeps a fault from hanging the tests."""
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline, "it never came to hold"
        turn()
