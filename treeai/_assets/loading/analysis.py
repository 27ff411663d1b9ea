"""One model of some asset files, for the loader and for editors. It never raises, and never touches the disk."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from functools import cached_property, partial
from typing import NamedTuple

from treeai._assets.assets import KINDS
from treeai._assets.index.indexing import index_of
from treeai._assets.index.symbols import Index
from treeai._assets.loading.linking import Linker
from treeai._assets.loading.parse_cache import ReusingLinker
from treeai._assets.registry import Registry, catalog_of
from treeai._core.collector import collector_paused
from treeai._core.diagnostics import AssetError, Diagnostic, Ignore, Location, is_ignored
from treeai._language.expressions.names import WORD
from treeai._language.yaml.diagnostics import with_source_lines
from treeai._language.yaml.files import LARGEST, parsable
from treeai._language.yaml.ignores import ignores_in
from treeai._language.yaml.items import Item
from treeai._language.yaml.parser import ParsedFile, parse
from treeai._language.yaml.source import SourceFile, Span


def analyze(
    texts: Mapping[str, str],
    registry: Registry,
    *,
    local: str | None = None,
    policy: Item | None = None,
    game: Item | None = None,
    edit: Callable[[list[Item]], None] | None = None,
    project: SourceFile | None = None,
) -> Analysis:
    """Read and check assets, whatever is wrong with them.

    Args:
        texts: Each file's own text, by the name that diagnostics and spans are to give it.
        registry: What the assets can use.
        local: A file whose assets come first for it, and are hidden from the other files.
        policy: The project's capacity policy, whose name is checked too.
        game: The project's game, which is checked too, and goes to each scenario that names none.
        edit: May change the parsed documents before they are read. What it raises is not caught.
        project: The project file that `policy` and `game` are from, so that the names in them have spans.
    """
    with collector_paused():
        parsed = [_Parsed.of(name, text, game) for name, text in texts.items()]
        analysis = Analysis(parsed, Linker(catalog_of(registry), local), registry, project)
        if edit:
            edit(analysis.documents)
        analysis.link(policy, game)
    return analysis


class Analyzer:
    """`analyze`, for texts that change a little at a time. It parses and reads only what a change can affect.

    Each analysis takes over the last one's assets, so only the latest may be used, and no world may run them.
    After a change to the registry, make a new analyzer.
    """

    def __init__(
        self,
        registry: Registry,
        *,
        local: str | None = None,
        policy: Item | None = None,
        game: Item | None = None,
        project: SourceFile | None = None,
    ) -> None:
        self._registry = registry
        self._project = project
        self._local = local
        self._policy = policy
        self._game = game
        self._parsed: dict[str, _Parsed] = {}
        self._linker: ReusingLinker | None = None

    def analyze(self, texts: Mapping[str, str]) -> Analysis:
        """What `analyze` would give for these texts."""
        with collector_paused():
            self._parsed = {name: self._parse(name, text) for name, text in texts.items()}
            self._linker = ReusingLinker(catalog_of(self._registry), self._local, self._linker)
            analysis = Analysis(list(self._parsed.values()), self._linker, self._registry, self._project)
            analysis.link(self._policy, self._game)
        return analysis

    def _parse(self, name: str, text: str) -> _Parsed:
        kept = self._parsed.get(name)
        return kept if kept and kept.source.text == text else _Parsed.of(name, text, self._game, outline=True)


class _Parsed(NamedTuple):
    """All that follows from one file's text alone. `normalized` is None if the parser cannot take the text."""

    source: SourceFile
    normalized: str | None
    content: ParsedFile
    ignored: set[Ignore]

    @classmethod
    def of(cls, name: str, text: str, game: Item | None, outline: bool = False) -> _Parsed:
        """With `outline`, one parse serves the spans too, which an editor is sure to ask for."""
        source = SourceFile(name, text)
        try:
            normalized = parsable(text, name)
        except AssetError as error:
            return cls(source, None, ParsedFile(diagnostics=list(error.diagnostics)), set())
        content = source.outline if outline else parse(normalized, name)
        ignores = ignores_in(normalized, name)
        documents = [with_game(document, game) for document in content.documents]
        content = ParsedFile(documents, content.diagnostics + ignores.diagnostics, content.unreadable)
        return cls(source, normalized, content, ignores.ignored)


def with_game(document: Item, game: Item | None) -> Item:
    """A document, with the project's game if it is a scenario that names none."""
    if game is None or not document.get("scenario") or document.get("game"):
        return document
    return Item({**document.value, "game": game}, document.at)


class Analysis:
    """What `analyze` found. Spans and symbols are worked out on first use, so a load does not pay for them.

    Attributes:
        files: Each file's own text, which gives the span of any item in it.
        documents: Those of the files' documents that could be parsed.
        linker: The assets, and what reading each of them found.
        ignored: The warnings that comments silence.
    """

    def __init__(self, parsed: list[_Parsed], linker: Linker, registry: Registry, project: SourceFile | None) -> None:
        self._registry = registry
        self._project = project
        self._parsed = {file.source.name: file for file in parsed}
        self.files = {file.source.name: file.source for file in parsed}
        self.linker = linker
        self.ignored = {ignore for file in parsed for ignore in file.ignored}
        self.documents = [document for file in parsed for document in file.content.documents]
        self._normalized = {file.source.name: file.normalized for file in parsed if file.normalized is not None}
        unreadable = [named for file in parsed for named in file.content.unreadable]
        linker.diagnostics += [diagnostic for file in parsed for diagnostic in file.content.diagnostics]
        linker.unreadable |= {(KINDS[kind].family, name) for kind, name in unreadable if kind in KINDS}
        linker.unreadable |= {(kind, name) for kind, name in unreadable if kind == "mock"}

    def link(self, policy: Item | None, game: Item | None) -> None:
        self._given = (policy, game)
        self.linker.add(self.documents)
        self.linker.link(policy, game)

    @cached_property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """Every error and warning, in the order of the files' names and lines."""
        return with_source_lines(self._found, self._normalized)

    @cached_property
    def problems(self) -> list[tuple[Diagnostic, Span | None]]:
        """Each diagnostic with the span that it blames, which is None outside the files."""
        expressions: dict[tuple[str, int], list[Item]] = {}
        places = [diagnostic.location or Location("") for diagnostic in self._found]
        blamed = {at.file for at in places}
        for entry in self.linker.entries:
            for item, _, _ in entry.reader.mentions:
                if item.at.file in blamed:
                    expressions.setdefault(item.at[:2], []).append(item)
        spans = (self._blamed(at, expressions.get(at[:2], [])) for at in places)
        return list(zip(self.diagnostics, spans, strict=True))

    @cached_property
    def index(self) -> Index:
        """The symbols and their references, including those in the readable parts of broken documents."""
        with collector_paused():
            return self.index_within(self.all_files)

    def about(self, names: Collection[str]) -> Analysis:
        """The same, with an `index` that need have the spans and references of these names alone, as for a rename."""
        if "index" in vars(self):
            return self
        narrow = copy(self)
        with collector_paused():
            narrow.index = self.index_within(self.all_files, names)
        return narrow

    def index_within(self, names: Iterable[str], symbol_names: Collection[str] | None = None) -> Index:
        """The index of some files alone, which is quicker to make."""
        files = {name: self.all_files[name] for name in names}
        read = {entry.reader.document for entry in self.linker.entries}
        leftovers = [document for document in self.documents if document not in read and document.at.file in files]
        for name, file in files.items():
            if name in self.files and len(file.text) <= LARGEST:
                leftovers += file.outline.salvaged
                leftovers += [] if name in self._normalized else file.outline.documents
        return index_of(self.linker, leftovers, files, symbol_names)

    @cached_property
    def all_files(self) -> dict[str, SourceFile]:
        """The assets' files, and the project file if it was given."""
        return {**self.files, self._project.name: self._project} if self._project else self.files

    def revised(self, changed: Mapping[str, str]) -> Analysis:
        """A separate analysis of the same files, some of which have new texts."""
        texts = {name: changed.get(name, file.text) for name, file in self.files.items()}
        project = self._project
        if project and project.name in changed:
            project = SourceFile(project.name, changed[project.name])
        given = next(iter(project.outline.documents if project else ()), Item({}, Location("")))
        policy, game = (one if one and one.value is not None else None for one in map(given.get, ("policy", "game")))
        return analyze(texts, self._registry, local=self.linker.local_file, policy=policy, game=game, project=project)

    @contextmanager
    def trying(self, changed: Mapping[str, str]) -> Iterator[Analysis]:
        """As `revised`, for the length of a `with`, in which this analysis must not be used.

        One that an `Analyzer` made lends its assets, so that only what a change can affect is read again.
        """
        if not isinstance(self.linker, ReusingLinker) or not changed.keys() <= self.files.keys():
            yield self.revised(changed)
            return
        policy, game = self._given
        borrow = partial(ReusingLinker, catalog_of(self._registry), self.linker.local_file, self.linker)
        parsed = self._parsed | {name: _Parsed.of(name, text, game, outline=True) for name, text in changed.items()}
        try:
            trial = Analysis(list(parsed.values()), borrow(), self._registry, self._project)
            trial.link(policy, game)
            yield trial
        finally:
            back = borrow()  # which ties the lent assets to this analysis's own again
            back.add(self.documents)
            back.resolve_all()

    @cached_property
    def _found(self) -> list[Diagnostic]:
        found = sorted(dict.fromkeys(self.linker.diagnostics), key=lambda found: found.location or Location(""))
        if not self.ignored:
            return found
        # In a value of several lines, the comment can stand on the first or on the one that is shown.
        shown = with_source_lines(found, self._normalized)
        pairs = zip(found, shown, strict=True)
        return [pair[0] for pair in pairs if not any(is_ignored(one, self.ignored) for one in pair)]

    def _blamed(self, at: Location, expressions: list[Item]) -> Span | None:
        file = self.files.get(at.file)
        if file is None or not at.line:
            return Span(at.file, 0, 0) if file else None
        if at.file not in self._normalized:  # it has a control character, whose column is the file's own
            return file.first_unprintable()
        for item in expressions:
            # Within an expression, columns count the characters of its value.
            offset = at.column - item.at.column - item.quoted
            if 0 <= offset < len(item.text):
                word = WORD.match(item.text, offset)
                return file.part(item.at, item.text, offset, word.end() if word else offset + 1) or file.span(item)
        return file.span_at(at)
