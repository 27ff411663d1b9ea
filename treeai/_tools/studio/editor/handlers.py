"""The editor's requests. They run one at a time, each on the files as they are now."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from treeai._assets.assets import KINDS
from treeai._assets.live.project import LiveProject
from treeai._assets.loading.analysis import Analysis, Analyzer
from treeai._core.collector import collector_paused
from treeai._core.diagnostics import AssetError
from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.edits.text import YamlText
from treeai._language.yaml.edits.writes import recover
from treeai._language.yaml.files import read_file, shown
from treeai._language.yaml.source import SourceFile
from treeai._tools.studio.editor import form_data, naming
from treeai._tools.studio.editor.changes import Changes
from treeai._tools.studio.editor.drawing import picture
from treeai._tools.studio.editor.files import AssetFiles
from treeai._tools.studio.editor.form_data import palette, sheet
from treeai._tools.studio.editor.project_state import ProjectState
from treeai._tools.studio.editor.row_ids import RowIds
from treeai._tools.studio.editor.undoing import Steps
from treeai._tools.studio.editor.writing import block
from treeai._tools.studio.requests import Handler

_CHANGES = (
    "create",
    "add_asset",
    "set",
    "name_key",
    "add",
    "append",
    "delete",
    "move",
    "wrap",
    "replace",
    "extract",
    "paste",
    "revert",
    "undo",
    "redo",
)
_HEAD_START = 0.4  # seconds for the page to show an edit, before the debugger takes the processor to load it
# The kinds of asset that are listed first.
_KINDS = ("behavior_tree", "state_tree", "plan", "command", "unit", "senses", "pool", "capacity_policy", "scenario")


class Editor:
    """Answers the `edit.` requests of any number of pages. It reads no file until one asks."""

    def __init__(self, project: LiveProject) -> None:
        self._project = project
        self._files = AssetFiles(project.sources)
        self._lock = threading.Lock()
        self._seen: int | None = None  # the project's version when the files were read
        self._version = 0
        self._snapshot: ProjectState | None = None
        self._analyzer: Analyzer | None = None
        self._row_ids = RowIds()
        self._steps = Steps(self._files)
        self._changes = Changes(self._files, self._steps, self._row_ids, lambda: self._now, self._trial)
        self._notices = self._recover()
        views: list[Handler] = [self.version, self.view, self.assets, self.outline, self.form, self.palette]
        views += [self.graph, self.copy, self.complete, self.users]
        self.handlers = {f"edit.{view.__name__}": self._locked(view) for view in views}
        self.handlers |= {
            f"edit.{name}": self._locked(self._changing(getattr(self._changes, name))) for name in _CHANGES
        }

    def version(self) -> int:
        """A number that goes up when the bytes of any asset file have changed, or the plugins have."""
        return self._version

    def view(
        self, file: str | None, asset: int | None = None, row: int | None = None, document: int | None = None
    ) -> dict[str, Any]:
        """All that a page shows, of one moment: the `project`, the outline of an asset and the `form` of a row.

        The asset and the row go by their ids, or else are the top of a `document`. What is gone is left out.
        """
        self._read()
        found: dict[str, Any] = {"project": self.assets()}
        paths = {id: path for path, id in self._now.ids(file).items()} if file else {}
        top = paths.get(asset or 0) if document is None else (document,)
        if file and top and top in paths.values():
            found |= self.outline(file, int(top[0])) | {"document": top[0]}
            if path := paths.get(row or 0) if document is None else top:
                found["form"] = self.form(file, list(path))
        return found

    def assets(self) -> dict[str, Any]:
        now = self._now
        kinds = [
            {"kind": kind, "help": now.forms.asset(kind).description, "place": naming.usual_place(now, kind)}
            for kind in dict.fromkeys([*_KINDS, *KINDS])
        ]
        notices = [*self._notices, *now.other_problems()]
        stacks = {"can_undo": self._steps.done, "can_redo": self._steps.undone}
        steps = {name: self._steps.first_free(stack) is not None for name, stack in stacks.items()}
        return {"version": self._version, "files": now.listing(), "kinds": kinds, "notices": notices, **steps}

    @collector_paused()
    def outline(self, file: str, document: int) -> dict[str, Any]:
        ids = self._now.ids(file)
        rows = [{**row, "id": ids[row["path"]]} for row in self._now.outline(file, document).rows]
        return {"rows": rows, "revision": self._files.named(file).revision}

    def form(self, file: str, path: list[str | int], revision: str | None = None) -> dict[str, Any]:
        if revision:
            self._files.to_edit(file, revision)
        row = self._now.row(file, path)
        return sheet(self._now.outline(file, path[0]), row)

    def palette(self, role: str) -> list[dict[str, Any]]:
        if role not in self._now.forms.catalog.extensions:
            raise Refused("there is no such role")
        return palette(self._now.forms, role)

    @collector_paused()
    def graph(self, file: str, document: int) -> dict[str, Any]:
        return picture(self._now, file, document)

    def copy(self, file: str, revision: str, path: list[str | int]) -> str:
        """A row as YAML text, with its comments."""
        text = self._files.to_edit(file, revision).text
        row = self._now.row(file, path)
        try:
            is_keyed = row.parent and isinstance(row.address[-1], str)
            return f"{text.text_of(row.address)}\n" if is_keyed else text.copy(row.address)
        except Refused:  # it has no text of its own, as in an alias
            return block(row.item and row.item.plain()).text

    def complete(self, file: str, path: list[str | int], before: str, is_key: bool = False) -> dict[str, Any]:
        place = self._now.place(file, path)
        suggest = form_data.for_key if is_key else form_data.for_value
        return suggest(self._now.completer, self._now.documents(file)[int(path[0])], place, before)

    def users(self, file: str, revision: str, document: int) -> list[str]:
        """What uses an asset, in words."""
        self._files.to_edit(file, revision)
        return naming.users(self._now, self._now.place(file, [document]))

    @property
    def _now(self) -> ProjectState:
        if self._snapshot is None:
            self._snapshot = ProjectState(self._files, self._analyze({}), self._row_ids)
        return self._snapshot

    def _trial(self, file: str, text: YamlText) -> ProjectState:
        """What would be known if a file had this text. It takes over the assets of all earlier snapshots."""
        self._snapshot = None
        return ProjectState(self._files, self._analyze({file: text.text}), RowIds())

    def _analyze(self, changed: dict[str, str]) -> Analysis:
        self._analyzer = self._analyzer or self._new_analyzer()
        return self._analyzer.analyze({name: file.stored.text for name, file in self._files.by_name.items()} | changed)

    def _new_analyzer(self) -> Analyzer:
        sources = self._files.sources
        project = None
        if given := sources.policy or sources.game:
            with suppress(AssetError):  # then a rename that needs the project file says that it cannot change it
                project = SourceFile(given.at.file, read_file(Path(given.at.file)))
        local = shown(sources.local) if sources.local else None
        return Analyzer(sources.registry, local=local, policy=sources.policy, game=sources.game, project=project)

    def _recover(self) -> list[str]:
        try:
            restored = recover(self._files.folder)
        except Refused as refusal:
            return [str(refusal)]
        if restored:
            self._project.touch()
        return [f"{self._files.label(path)} is put back as it was before an unfinished write" for path in restored]

    def _catch_up(self) -> None:
        version = self._project.version
        if version != self._seen:
            self._seen = version
            self._read()

    def _read(self) -> None:
        """Take in the files as they are, even if the watcher has yet to notice a change."""
        if has_new_sources := self._files.sources is not self._project.sources:
            self._files.use(self._project.sources)
            self._analyzer = None
        if self._files.read() or has_new_sources:
            self._version += 1
            self._snapshot = None

    def _locked(self, handler: Handler) -> Handler:
        @functools.wraps(handler)
        def locked(**params: Any) -> Any:
            with self._lock:
                self._catch_up()
                return handler(**params)

        return locked

    def _changing(self, change: Callable[..., Any]) -> Handler:
        @functools.wraps(change)
        def changing(**params: Any) -> Any:
            self._project.hold(_HEAD_START)
            self._read()
            answer = change(**params)
            if answer["change"] is not None:
                self._project.touch()
                self._read()
            if path := answer.pop("near", None) or answer.get("path"):
                answer["at"] = self._now.nearest(answer["file"], path)
            return answer

        return changing
