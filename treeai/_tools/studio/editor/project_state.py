"""What the editor knows of the project at one moment."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from functools import cached_property
from typing import Any

from treeai._assets.loading.analysis import Analysis
from treeai._assets.loading.entry import Entry
from treeai._core.diagnostics import Diagnostic, Location
from treeai._editing.completion import Completer
from treeai._language.yaml.edits.paths import Address
from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.items import Item
from treeai._tools.studio.editor.files import AssetFiles
from treeai._tools.studio.editor.forms import Forms
from treeai._tools.studio.editor.outlines import Outline, problem_data
from treeai._tools.studio.editor.places import Place, kind_of
from treeai._tools.studio.editor.row_ids import RowIds


class ProjectState:
    """An analysis of the files, and the outlines that have been asked for."""

    def __init__(self, files: AssetFiles, analysis: Analysis, row_ids: RowIds) -> None:
        self.files = files
        self.analysis = analysis
        self.forms = Forms(analysis.linker.catalog)
        self.completer = Completer(analysis)
        self._outlines: dict[tuple[str, object], Outline] = {}
        self._row_ids = row_ids
        self._ids: dict[str, dict[Address, int]] = {}

    def documents(self, file: str) -> list[Item]:
        """A file's documents, as far as they can be read. Raises `Refused`."""
        self.files.named(file)
        return self.analysis.files[file].outline.documents

    def place(self, file: str, path: list[Any]) -> Place:
        return Place.at(self.forms, self.documents(file), path)

    def row(self, file: str, path: list[Any]) -> Place:
        place = self.place(file, path)
        if not place.is_part:
            raise Refused("this row is no longer there")
        return place

    def outline(self, file: str, document: object) -> Outline:
        top = self.place(file, [document])
        if (file, document) not in self._outlines:
            self._outlines[file, document] = Outline(top, self._problems.get((file, document), ()))
        return self._outlines[file, document]

    def ids(self, file: str) -> dict[Address, int]:
        """The id of each of a file's rows, by its path. A file that is gone or cannot be read has none."""
        if file not in self._ids:
            try:
                outlines = [self.outline(file, index) for index in range(len(self.documents(file)))]
            except Refused:
                return {}
            is_whole = bool(outlines) and (file, None) not in self._problems
            self._ids[file] = self._row_ids.follow(file, self.files.by_name[file].revision, outlines, is_whole)
        return self._ids[file]

    def nearest(self, file: str, path: Address) -> dict[str, Any] | None:
        """The ids of the `row` at a path and of its `asset`. If there is none, the row before or above stands in."""
        ids = self.ids(file)
        while path:
            step = path[-1]
            for near in (path, (*path[:-1], step - 1)) if isinstance(step, int) else (path,):
                if near in ids:
                    return {"file": file, "asset": ids[near[:1]], "row": ids[near]}
            path = path[:-1]
        return None

    def entry(self, document: Item) -> Entry | None:
        """What reading a document gave, if it is an asset."""
        return next((entry for entry in self.analysis.linker.entries if entry.reader.document.at == document.at), None)

    def listing(self) -> list[dict[str, Any]]:
        """Each file with its assets, and with the problems that are no asset's."""
        return [self._listed(name) for name in self.files.by_name]

    def other_problems(self) -> list[str]:
        """The problems outside the asset files, such as those of the project file."""
        found = (one for (file, _), own in self._problems.items() if file not in self.files.by_name for one in own)
        return [f"{one.location}: {one.message}" if one.location else one.message for one in found]

    def _listed(self, name: str) -> dict[str, Any]:
        listed = {"name": name, "label": self.files.label(self.files.by_name[name].stored.path)}
        try:
            documents = self.documents(name)
        except Refused as refusal:
            return listed | {"assets": [], "problems": [problem_data(Diagnostic("error", str(refusal), None))]}
        assets = []
        for index, document in enumerate(documents):
            kind = kind_of(document)
            counts: Counter[str] = Counter(one.severity for one in self._problems.get((name, index), ()))
            asset = document.value[kind].text.strip() if kind else ""
            assets.append({"kind": kind, "name": asset, "line": document.at.line, **counts})
        return listed | {"assets": assets, "problems": list(map(problem_data, self._problems.get((name, None), ())))}

    @cached_property
    def _problems(self) -> dict[tuple[str, object], list[Diagnostic]]:
        """The diagnostics by file and document. Those of a file's syntax have None for their document."""
        found: dict[tuple[str, object], list[Diagnostic]] = {}
        blamed = {one.location.file for one in self.analysis.diagnostics if one.location} & self.analysis.files.keys()
        sources = (self.analysis.files[name] for name in blamed)
        readable = {source.name: source.outline for source in sources if not source.first_unprintable()}
        for diagnostic in self.analysis.diagnostics:
            at = diagnostic.location or Location("")
            parsed = readable.get(at.file)
            index = None
            if parsed and parsed.documents and all(one.location != at for one in parsed.diagnostics):
                index = max(0, bisect_right(parsed.documents, at.line, key=lambda document: document.at.line) - 1)
            found.setdefault((at.file, index), []).append(diagnostic)
        return found
