"""What one client has open, and the projects that it belongs to."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.workspace import PositionCodec, TextDocument

from treeai._assets.loading.analysis import Analysis
from treeai._assets.project import find_project
from treeai._editing.completion import Completer
from treeai._language.yaml.edits.splices import LINE_END
from treeai._language.yaml.files import real
from treeai._language.yaml.source import Span
from treeai._tools.lsp.projects import OpenProject
from treeai._tools.lsp.uris import Spelling, path_of


class Positions:
    """The positions of one text. pygls's own would also end a line at a form feed, as no editor does."""

    def __init__(self, text: str, codec: PositionCodec) -> None:
        breaks = [found.span() for found in LINE_END.finditer(text)]
        self._text = text
        self._units = codec.client_num_units
        self._starts = [0, *(end for _, end in breaks)]
        self._ends = [*(start for start, _ in breaks), len(text)]

    def offset(self, position: types.Position) -> int:
        """The offset of a position. A column beyond the end of its line counts as the end of that line."""
        if position.line >= len(self._starts):
            return len(self._text)
        start = self._starts[position.line]
        offsets = range(start, self._ends[position.line])
        return start + bisect_left(offsets, position.character, key=lambda end: self._width(start, end))

    def position(self, offset: int) -> types.Position:
        line = bisect_right(self._starts, offset) - 1
        return types.Position(line, self._width(self._starts[line], min(offset, self._ends[line])))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def _width(self, start: int, end: int) -> int:
        text = self._text[start:end]
        return len(text) if text.isascii() else self._units(text)


class Session:
    """Finds the project of each file, and brings it up to date before it is asked anything."""

    def __init__(self, server: LanguageServer, assets: Sequence[Path], plugins: Sequence[str]) -> None:
        self.server = server
        self.completer_of = lru_cache(maxsize=1)(Completer)
        self.positions = lru_cache(maxsize=256)(lambda text: Positions(text, server.workspace.position_codec))
        self._extras = (assets, plugins)
        self._projects: dict[Path | None, OpenProject] = {}
        self._open: dict[Path, list[TextDocument]] = {}  # a file may be open under two URIs. The last one counts
        self._owners: dict[Path, Path | None] = {}  # the nearest project file of each
        self._spelling = Spelling((), ())
        self.latest_uri = ""  # of the document that the client last changed or asked about

    def projects(self) -> list[OpenProject]:
        """The projects of the client's folders and open files."""
        workspace = self.server.workspace
        folders = [*(folder.uri for folder in workspace.folders.values()), *filter(None, [workspace.root_uri])]
        documents = workspace.text_documents.values()
        self._spelling = Spelling(folders, [document.uri for document in documents])
        self._open = {}
        self._owners = {}
        for document in sorted(documents, key=lambda document: document.uri == self.latest_uri):
            if path := path_of(document.uri):
                self._open.setdefault(real(path), []).append(document)
                self._owners[real(path)] = find_project(path.parent) or find_project(real(path).parent)
        of_folders = filter(None, map(find_project, filter(None, map(path_of, folders))))
        files = sorted(dict.fromkeys([*of_folders, *self._owners.values()]), key=lambda file: file is None)
        self._projects = {file: self._projects.get(file) or OpenProject(file, *self._extras) for file in files}
        texts = {path: documents[-1].source for path, documents in self._open.items()}
        for file, project in self._projects.items():
            own = [path for path, owner in self._owners.items() if owner == file]
            project.refresh(texts, own if file else [path for path in own if not self._listed_as(path)])
        return list(self._projects.values())

    @contextmanager
    def document(self, uri: str) -> Iterator[Document | None]:
        """An asset file or a project file, for the length of one request. None for any other."""
        self.latest_uri = uri
        projects = self.projects()
        if written := path_of(uri):
            path = real(written)
            owner = self._owners.get(path) or find_project(written.parent)
            for project in sorted(projects, key=lambda one: one.file is None or one.file != owner):
                if found := project.analysis_of(path):
                    analysis, name = found
                    opened = self.open_text(path)
                    text = analysis.all_files[name].text if opened is None else opened
                    with project.in_use():
                        yield Document(self, project, analysis, name, path, text)
                    return
        yield None

    def uri(self, path: Path) -> str:
        """A file's URI, as the client would spell it."""
        if opened := self.opened(path):
            return opened[-1].uri
        return self._spelling.uri(self._listed_as(real(path)) or path)

    def opened(self, path: Path) -> list[TextDocument]:
        return self._open.get(real(path), [])

    def open_text(self, path: Path) -> str | None:
        opened = self.opened(path)
        return opened[-1].source if opened else None

    def _listed_as(self, path: Path) -> Path | None:
        """The way by which a project file leads to a real path, which may be through a link."""
        names = (project.name_of(path) for project in self._projects.values() if project.file)
        return next(map(Path, filter(None, names)), None)

    def location(self, analysis: Analysis, span: Span) -> types.Location:
        positions = self.positions(analysis.all_files[span.file].text)
        return types.Location(self.uri(Path(span.file)), positions.range(span.start, span.end))


@dataclass(frozen=True)
class Document:
    """The file that a request is about. `name` is what the analysis calls it."""

    session: Session
    project: OpenProject
    analysis: Analysis
    name: str
    path: Path
    text: str

    @property
    def positions(self) -> Positions:
        return self.session.positions(self.text)

    @property
    def is_asset(self) -> bool:
        """Whether it is in the analysis, which the project file is not."""
        return self.name in self.analysis.files

    @property
    def completer(self) -> Completer:
        return self.session.completer_of(self.analysis)

    def location(self, span: Span) -> types.Location:
        return self.session.location(self.analysis, span)
