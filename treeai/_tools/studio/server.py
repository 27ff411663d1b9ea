"""The studio's server: its page's files over HTTP, and its requests over a websocket, for one person alone."""

from __future__ import annotations

import hmac
import logging
import secrets
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from http import HTTPStatus
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath

from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response
from websockets.sync.server import ServerConnection, serve

from treeai._core.diagnostics import Error
from treeai._tools.studio.requests import Handler, answer

LOOPBACK = "127.0.0.1"
LONGEST_MESSAGE = 2**20  # bytes
_IDLE_SECONDS = 0.25
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Connection": "close",
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
    ),
    "Referrer-Policy": "no-referrer",  # the token is in the address
    "X-Content-Type-Options": "nosniff",
}


class Server:
    """Serves `url` on threads of its own, until it is closed. Raises `Error` if the port cannot be had.

    Attributes:
        connections: The websockets that are open.
        on_idle: Called on a connection's thread while its page asks for nothing.
    """

    def __init__(self, handlers: Mapping[str, Handler], port: int) -> None:
        self.connections: set[ServerConnection] = set()
        self.on_idle: Callable[[], None] = lambda: None
        self._handlers = handlers
        self._token = secrets.token_urlsafe(24)
        self._files = dict(_files(files("treeai._tools.studio") / "web", ""))
        self._files |= dict(_files(files("treeai._trace.replay") / "web", "replay/"))
        try:
            listener = socket.create_server((LOOPBACK, port))
        except (OSError, OverflowError) as error:
            raise Error(f"the studio cannot listen on port {port}: {error}. Give another, or 0 for any") from None
        port = listener.getsockname()[1]
        self._hosts = [f"{name}:{port}" for name in (LOOPBACK, "localhost")]
        self.url = f"http://{self._hosts[0]}/{self._token}/"
        quiet = logging.Logger("treeai.studio")  # a stranger's bad request is no news to the game's log
        quiet.addHandler(logging.NullHandler())
        self._server = serve(
            self._converse,
            sock=listener,
            process_request=self._route,
            compression=None,
            server_header=None,
            max_size=LONGEST_MESSAGE,
            open_timeout=2,  # closing waits for a browser's spare connections
            close_timeout=1,
            logger=quiet,
        )
        self._thread = threading.Thread(target=self._server.serve_forever, name="treeai-studio", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._server.shutdown()
        self._thread.join()

    def _route(self, connection: ServerConnection, request: Request) -> Response | None:
        """The response to an HTTP request, or None for one that may become the websocket."""
        token, slash, name = request.path.partition("?")[0].removeprefix("/").partition("/")
        if not (hmac.compare_digest(token.encode(errors="replace"), self._token.encode()) and self._is_own(request)):
            return _response(HTTPStatus.FORBIDDEN, b"Open the whole address that the studio printed.\n")
        if not slash:
            return _response(HTTPStatus.FOUND, b"", Location=self.url)
        if name == "socket":
            return None
        file = self._files.get(name or "index.html")
        if file is None:
            return _response(HTTPStatus.NOT_FOUND, b"There is no such file.\n")
        return _response(HTTPStatus.OK, file.read_bytes(), _TYPES[PurePosixPath(file.name).suffix])

    def _is_own(self, request: Request) -> bool:
        """Whether a request names this server, and comes from its own page or from no page."""
        hosts = request.headers.get_all("Host")
        origins = request.headers.get_all("Origin")
        return len(hosts) == 1 and hosts[0] in self._hosts and origins in ([], [f"http://{hosts[0]}"])

    def _converse(self, connection: ServerConnection) -> None:
        self.connections.add(connection)
        try:
            with suppress(ConnectionClosed):
                while True:
                    try:
                        message = connection.recv(_IDLE_SECONDS)
                    except TimeoutError:
                        self.on_idle()
                    else:
                        connection.send(answer(message, self._handlers))
        finally:
            self.connections.discard(connection)


def _files(folder: Traversable, prefix: str) -> Iterator[tuple[str, Traversable]]:
    """The page's files by their addresses. Nothing else is ever served."""
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _files(entry, f"{prefix}{entry.name}/")
        elif PurePosixPath(entry.name).suffix in _TYPES:
            yield prefix + entry.name, entry


def _response(status: HTTPStatus, body: bytes, kind: str = "text/plain", **more: str) -> Response:
    about = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
    return Response(status.value, status.phrase, Headers(_HEADERS | about | more), body)
