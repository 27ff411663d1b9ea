"""The two sides of a diff, from the words on its command line."""

from __future__ import annotations

import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from treeai._assets.assets import Assets, Sources, library_of
from treeai._assets.loading.analysis import Analysis
from treeai._assets.loading.loader import load_analyzed, load_sources
from treeai._assets.project import find_project
from treeai._assets.renames import Renames, addresses_in
from treeai._assets.workspace import Workspace
from treeai._core.diagnostics import AssetError, Diagnostic, Location, asset_error
from treeai._language.schema.references import Asset
from treeai._language.yaml.files import is_yaml
from treeai._outline.alignment import Alignment, align, key_of
from treeai._tools.graphs.changes import AssetDiff, Renamed, compare
from treeai._tools.graphs.git import is_revision, repository
from treeai._tools.graphs.revisions import Checkout, ProjectFile
from treeai._tools.graphs.selection import Selection, exists


@dataclass(frozen=True)
class Version:
    assets: Assets
    analysis: Analysis
    chosen: list[Asset]
    project: ProjectFile | None  # if the whole of one was asked for
    snapshot: Checkout | None = None

    def renamed(self, file: str) -> str:
        return self.snapshot.renamed(file) if self.snapshot else file


def versions(old: str, new: str | None, workspace: Workspace) -> tuple[Version, Version]:
    """Both sides of a diff. A bare revision takes the other side's selection, and a missing NEW is OLD as it is now."""
    old_revision, old_selection = _parse(old)
    if new is None and old_revision is None:
        advice = "two revisions, put a space between them" if re.search(r"\w\.\.+\w", old) else "two files, give both"
        raise asset_error(f"'{old}' is not a git revision here. To compare {advice}")
    new_revision, new_selection = _parse(new) if new is not None else (None, None)
    first = old_selection or new_selection or Selection()
    second = new_selection or old_selection or Selection()
    if first != second or not (old_revision or new_revision):
        if old_revision is None and first.path is None and not _load(None, first, first.sources(workspace)).chosen:
            raise asset_error(f"'{old}' is not a file, a git revision or an asset's name here")
        old_sources, new_sources = sources_of_both(first, second, workspace)
        return _needed(old_revision, first, old_sources), _needed(new_revision, second, new_sources)
    before, after = (_load(revision, first, first.sources(workspace)) for revision in (old_revision, new_revision))
    # One that has moved to another file is neither added nor removed.
    keys = {(asset.family, asset.name) for asset in (*before.chosen, *after.chosen)}
    if not keys:
        raise first.missing(after.assets)
    if library_of(after.assets).sources.local or library_of(before.assets).sources.local:
        return before, after
    return _widened(before, keys), _widened(after, keys)


def differences(before: Version, after: Version) -> list[AssetDiff]:
    """The diffs of two versions' assets, after that of their project files."""
    everything = [library_of(version.assets).by_name for version in (before, after)]
    alignment = align(everything[0].values(), everything[1].values(), lambda: before.analysis, guesses_assets=True)
    olds, news = ([one for one in version.chosen if not isinstance(one, Renames)] for version in (before, after))
    for old, twin in alignment.twins.items():  # a renamed asset is compared if either side has it
        new = everything[1].get(key_of(twin))
        if new and twin.name != old.name and (old in olds) != (new in news):
            olds, news = list(dict.fromkeys([*olds, old])), list(dict.fromkeys([*news, new]))
    diffs = compare([alignment.twins.get(old, old) for old in olds], news, _renames_by_asset(alignment, news))
    if before.project and after.project:
        project = before.project
        if policy := alignment.names.get((("capacity_policy", project.policy or ""),)):
            project = replace(project, policy=policy)
        diffs[:0] = compare([project], [after.project])
    return diffs


def _renames_by_asset(alignment: Alignment, news: list[Asset]) -> dict[Asset, list[Renamed]]:
    """Each rename, under the first of the new assets that has what was renamed."""
    homes = {address: asset for asset in reversed(news) for address in addresses_in(asset)}
    renames: dict[Asset, list[Renamed]] = {}
    for old, name in sorted(alignment.names.items(), key=lambda entry: (len(entry[0]), entry[0][0][0] == "shared")):
        address = alignment.new_address(old)
        if address in homes:
            kind = address[-1][0].removeprefix("local_")
            path = tuple(name for kind, name in address if kind == "state")
            renames.setdefault(homes[address], []).append(Renamed(kind, old[-1][1], name, path))
    return renames


def _parse(given: str) -> tuple[str | None, Selection | None]:
    revision, _, rest = given.partition(":")
    if exists(given) or exists(revision) or not is_revision(revision):
        return None, Selection.parse(given)
    return revision, _past_selection(rest) if rest else None


def _past_selection(given: str) -> Selection:
    """A selection in a revision, whose file may be gone. A path is from the current folder or the repository's."""
    file, name = (given, "") if is_yaml(given) else given.partition(":")[::2]
    if not is_yaml(file):
        return Selection.parse(given)
    is_from_here = exists(file) or file.startswith(("./", "../")) or not exists(str(repository() / Path(file).parent))
    return Selection(Path(file) if is_from_here or Path.cwd().resolve() == repository() else repository() / file, name)


def _needed(revision: str | None, selection: Selection, now: Sources) -> Version:
    version = _load(revision, selection, now)
    if not version.chosen and revision:
        what = ":".join(filter(None, [selection.path.as_posix() if selection.path else "", selection.name]))
        raise asset_error(f"there is no asset at '{what}' in the revision '{revision}'")
    if not version.chosen and (selection.name or selection.path is None):  # an empty file is a version too
        raise selection.missing(version.assets)
    return version


def _load(revision: str | None, selection: Selection, now: Sources) -> Version:
    if revision is None:
        assets, analysis = load_analyzed(replace(now, game=None))  # a default is compared once, in the project file
        return Version(assets, analysis, selection.pick(assets), _project(selection, selection.path or Path()))
    if not (selection.path or Path()).resolve().is_relative_to(repository()):
        raise asset_error("this is outside the git repository of the current folder", Location(str(selection.path)))
    with tempfile.TemporaryDirectory() as folder:
        snapshot = Checkout(revision, Path(folder))
        try:
            assets, analysis = load_analyzed(snapshot.sources(now, selection.path))
        except AssetError as error:
            raise AssetError(_renamed(diagnostic, snapshot) for diagnostic in error.diagnostics) from None
        then = replace(selection, path=selection.path and snapshot.copy_of(selection.path))
        project = _project(then, snapshot.copy_of(selection.path or Path()))
        return Version(assets, analysis, then.pick(assets), project, snapshot)


def _project(selection: Selection, start: Path) -> ProjectFile | None:
    file = find_project(start) if selection.is_project and not selection.name else None
    return ProjectFile.read(file) if file else None


def _renamed(diagnostic: Diagnostic, snapshot: Checkout) -> Diagnostic:
    at = diagnostic.location and Location(snapshot.renamed(diagnostic.location.file), *diagnostic.location[1:])
    return replace(diagnostic, message=snapshot.renamed(diagnostic.message), location=at)


def _widened(version: Version, keys: set[tuple[str, str]]) -> Version:
    written = Selection().pick(version.assets)
    return replace(version, chosen=[asset for asset in written if (asset.family, asset.name) in keys])


def sources_of_both(old: Selection, new: Selection, workspace: Workspace) -> tuple[Sources, Sources]:
    """The sources of both sides. A copy is read in its original's project, but apart, so that names do not clash."""
    before = old.sources(workspace)
    after = new.sources(workspace)
    if not (old.file and new.file):
        return before, after
    if find_project(new.file) and not find_project(old.file):
        return replace(after, local=old.file), after
    if find_project(old.file) and not find_project(new.file):
        return before, replace(before, local=new.file)
    if before != after or not _count_errors(before):
        return before, after
    # The project lists both, and does not load. The copy, if there is one, is the file that it does better without.
    best = min(before, *(replace(before, local=file) for file in (old.file, new.file)), key=_count_errors)
    return best, best


def _count_errors(sources: Sources) -> int:
    try:
        load_sources(sources)
    except AssetError as error:
        return sum(diagnostic.severity == "error" for diagnostic in error.diagnostics)
    return 0
