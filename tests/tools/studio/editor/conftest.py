import json
from pathlib import Path

import pytest

import treeai
import treeai.sandbox
from treeai._assets.assets import Sources
from treeai._tools.studio.editor import Editor
from treeai._tools.studio.requests import answer


class Unwatched:
    """A project whose files are read again only when a test says so."""

    def __init__(self, sources):
        self.sources = sources
        self.version = 0

    def hold(self, seconds):
        pass

    def touch(self):
        self.version += 1


class Desk:
    """An editor on one file, asked as the page asks it. A path is written as `root/sequence/children/0`."""

    def __init__(self, folder, text, registry=None):
        self.folder = folder / "assets"
        self.folder.mkdir(exist_ok=True)
        (folder / "treeai.yaml").write_text("assets: [assets]\n")
        self.path = self.folder / "a.yaml"
        self.path.write_bytes(text if isinstance(text, bytes) else text.encode())
        self.file = self.path.as_posix()
        if registry is None:
            registry = treeai.Registry()
            treeai.sandbox.register(registry)
        self.project = Unwatched(Sources((self.folder,), registry))
        self.editor = Editor(self.project)

    @classmethod
    def on(cls, sources):
        """A desk for a project that is there already."""
        desk = cls.__new__(cls)
        desk.editor = Editor(Unwatched(sources))
        return desk

    def open(self, file):
        self.file = file
        self.path = Path(file)

    @property
    def text(self):
        return self.path.read_bytes().decode()

    def call(self, method, **params):
        request = json.dumps({"id": 1, "method": f"edit.{method}", "params": params})
        reply = json.loads(answer(request, self.editor.handlers))
        if "error" in reply:
            assert not reply["error"].startswith("the studio failed"), reply["error"]
            raise treeai.Error(reply["error"])
        return reply["result"]

    def steps(self, path):
        if not isinstance(path, str):
            return path
        return [0, *(int(step) if step.isdecimal() else step for step in path.split("/") if step)]

    def revision(self):
        return self.call("view", file=self.file, document=0)["revision"]

    def edit(self, method, path, **params):
        return self.call(method, file=self.file, revision=self.revision(), path=self.steps(path), **params)

    def set(self, path, text):
        return self.edit("set", path, text=text)

    def rows(self, document=0):
        return self.call("outline", file=self.file, document=document)["rows"]

    def form(self, path):
        return self.call("form", file=self.file, path=self.steps(path))

    def fields(self, path):
        return {field["key"]: field for field in self.form(path)["fields"]}

    def options(self, path, before="", **params):
        found = self.call("complete", file=self.file, path=self.steps(path), before=before, **params)
        return [option["name"] for option in found["options"]]

    def load(self):
        return treeai.load(self.folder, registry=self.project.sources.registry)


@pytest.fixture
def desk(tmp_path):
    return lambda text, registry=None: Desk(tmp_path, text, registry)
