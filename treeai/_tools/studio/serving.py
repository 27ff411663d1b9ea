"""Putting a studio together."""

from __future__ import annotations

from collections.abc import Mapping

from treeai._assets.live.project import LiveProject
from treeai._tools.studio.debugger import Debugger
from treeai._tools.studio.editor import Editor
from treeai._tools.studio.inspector import Inspector
from treeai._tools.studio.profiling import Profiling
from treeai._tools.studio.requests import Handler
from treeai._tools.studio.server import Server


def serve(project: LiveProject | None, debugger: Debugger, more: Mapping[str, Handler], port: int) -> Server:
    """Start the server, with the requests that every studio answers and `more`. A py_trees tree has no project."""
    own = debugger.handlers | Inspector(debugger).handlers
    if project:
        own |= Profiling(debugger).handlers | Editor(project).handlers
    server = Server({**own, **more}, port)
    server.on_idle = debugger.catch_up
    return server
