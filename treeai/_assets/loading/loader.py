"""Loading: read the files, analyze them, and give their assets if nothing is wrong."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from treeai._assets.assets import Assets, Library, Sources
from treeai._assets.loading.analysis import Analysis, analyze
from treeai._assets.registry import Registry
from treeai._assets.renames import followed, history_in
from treeai._core.diagnostics import AssetError, Diagnostic, Location, some
from treeai._core.runtime import logger
from treeai._language.schema.catalog import Catalog
from treeai._language.schema.references import Asset
from treeai._language.yaml.diagnostics import with_source_lines
from treeai._language.yaml.edits.writes import half_written
from treeai._language.yaml.files import PROJECT_FILE, read_resource, read_text, real, shown


def load_text(texts: Mapping[str, str], *, registry: Registry | None = None) -> Assets:
    """Load assets from YAML texts. Each text's key is the file name that its errors show. Raises `AssetError`.

    >>> treeai.load_text({"idle.yaml": "{behavior_tree: idle, root: {wait: 1}}"}).names("behavior_tree")
    ['idle']
    """
    if not isinstance(texts, Mapping) or not all(isinstance(part, str) for entry in texts.items() for part in entry):
        raise TypeError('load_text takes a mapping from names to texts, both str, as in {"guard.yaml": text}')
    return load_for_game(Sources((), registry or Registry(), texts=tuple(texts.items())))


def load_for_game(sources: Sources, known: Iterable[Diagnostic] = ()) -> Assets:
    """`load_sources`, which also logs each warning that is not `known`. The tools show warnings in their own ways."""
    assets = load_sources(sources)
    seen = {(warning.code, warning.message) for warning in known}  # an edit may have moved their lines
    for warning in assets.warnings:
        if (warning.code, warning.message) not in seen:
            logger.warning("%s", warning)
    return assets


def load_sources(sources: Sources) -> Assets:
    """The assets in the files that `sources` names. Raises `AssetError`."""
    return load_analyzed(sources)[0]


def load_analyzed(sources: Sources) -> tuple[Assets, Analysis]:
    """The assets in the files that `sources` names, with their analysis. Raises `AssetError`."""
    analysis, unread = _analyze_files(sources)
    linker = analysis.linker
    found = sorted([*unread, *analysis.diagnostics], key=lambda diagnostic: (diagnostic.location or Location("")).file)
    if any(diagnostic.severity == "error" for diagnostic in found):
        error = AssetError(_with_project_line(diagnostic, sources) for diagnostic in found)
        raise error from next(iter(linker.failures), None)
    uses = {entry.asset: entry.runs_with for entry in linker.entries if entry.asset}
    extensions = frozenset(extension for entry in linker.entries for extension in entry.reader.extensions)
    policy = sources.policy.text if sources.policy else _loaded_policy(sources, linker.shared)
    library = Library(
        linker.catalog, linker.shared | linker.local, uses, extensions, policy, sources, frozenset(analysis.ignored)
    )
    # A record that was not asked for also names assets that were not loaded, which is no mistake.
    records = [shown(record) for record in sources.records]
    warnings = (warning for warning in found if not (warning.location and warning.location.file in records))
    return Assets(library, tuple(warnings)), analysis


def _loaded_policy(sources: Sources, assets: Mapping[tuple[str, str], Asset]) -> str | None:
    """The policy of the project that the sources are a part of, if that part has it."""
    keys = [("capacity_policy", name) for name in sources.policies]
    keys += [followed((key,), history_in(assets.values()))[0] for key in keys]  # a reload may follow a rename
    return next((name for family, name in keys if (family, name) in assets), None)


def vocabulary_of(sources: Sources) -> tuple[Catalog, list[str]]:
    """What is registered or declared, and the names of all mocks. Mistakes in the assets do not stop it."""
    linker = _analyze_files(sources)[0].linker
    scenarios = (entry.reader.document for entry in linker.entries if entry.reader.document.get("scenario"))
    return linker.catalog, [name for scenario in scenarios for name in scenario.entries("mocks")]


def _analyze_files(sources: Sources) -> tuple[Analysis, list[Diagnostic]]:
    """The analysis of the files that could be read, and the errors of the others."""
    texts = dict(sources.texts)
    unread = [error for _, error in unfinished_writes(sources)]
    for name, file in sources.resources():
        try:
            text = read_resource(file, name)
            while texts.setdefault(name, text) != text:  # two zips in memory may each have a file of that name
                name += " (another)"
        except AssetError as error:
            unread += error.diagnostics
    local = shown(sources.local) if sources.local else None
    analysis = analyze(
        texts, sources.registry, local=local, policy=sources.policy, game=sources.game, edit=sources.edit
    )
    return analysis, unread


def unfinished_writes(sources: Sources) -> Iterator[tuple[Path, Diagnostic]]:
    """An error for each rename or edit that was killed between two files, after one of the sources' files in it."""
    tops = [real(path) for path in (*sources.disk_paths, *filter(None, [sources.local]))]
    projects = [folder for top in tops for folder in top.parents if (folder / PROJECT_FILE).is_file()]
    near = [top if top.is_dir() else top.parent for top in tops]
    for folder in dict.fromkeys([*near, *projects, real(sources.folder or Path())] if tops else ()):
        for journal, writes in half_written(folder):
            paths = [write.path for write in writes]
            if file := next((file for file in sources.files() if real(file) in paths), None):
                message = (
                    f"a rename or an edit stopped halfway through {some(map(shown, paths))}. Run the rename again or "
                    f"start the studio: both undo it first. To keep the files as they are, delete {shown(journal)}"
                )
                yield file, Diagnostic("error", message, Location(shown(file)))


def _with_project_line(diagnostic: Diagnostic, sources: Sources) -> Diagnostic:
    """A diagnostic with its line, if it blames the project file, which is no part of the analysis."""
    at = diagnostic.location
    if at and at.file in [default.at.file for default in (sources.policy, sources.game) if default]:
        with suppress(AssetError):
            return with_source_lines([diagnostic], {at.file: read_text(Path(at.file))})[0]
    return diagnostic
