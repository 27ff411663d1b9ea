"""`treeai rename`."""

from __future__ import annotations

from pathlib import Path

import click

from treeai._assets.assets import Sources
from treeai._assets.loading.analysis import Analyzer
from treeai._assets.project import find_project
from treeai._assets.workspace import Workspace
from treeai._core.collector import collector_paused
from treeai._core.diagnostics import AssetError, counted, normal
from treeai._editing.addresses import described, names_at, symbol_at
from treeai._editing.rename import rename
from treeai._editing.rename_record import record_file, recorded
from treeai._language.yaml.edits.splices import LINE_END, Refused
from treeai._language.yaml.edits.stored import StoredFile
from treeai._language.yaml.edits.writes import Write, recover, write_all
from treeai._language.yaml.files import PROJECT_FILE, real, shown
from treeai._language.yaml.source import SourceFile, Span
from treeai._tools.cli.main import INVALID
from treeai._tools.cli.options import workspace_options
from treeai._tools.cli.output import echo


@click.command("rename")
@click.argument("old", metavar="KIND:OLD")
@click.argument("new")
@click.option("--dry-run", is_flag=True, help="Show the lines that would change, and write nothing.")
@workspace_options
def command(old: str, new: str, dry_run: bool, workspace: Workspace) -> None:
    """Rename an asset, a state, a key or an actor, with every use of it in the project.

    The old name is recorded in a `renames` asset, so that older saves still open. Nothing else changes.

    KIND is tree, plan, command, unit, senses, level, pool, capacity_policy, scenario, task, state, key, shared or
    actor.

    \b
      treeai rename tree:guard sentry
      treeai rename state:guard/Patrol Walk
      treeai rename key:guard.sight range --dry-run
    """
    try:
        _rename(old, new, dry_run, workspace)
    except Refused as refusal:
        echo(f"error: {refusal}", err=True)
        raise SystemExit(INVALID) from None


@collector_paused()
def _rename(old: str, new: str, dry_run: bool, workspace: Workspace) -> None:
    project_file = find_project(Path())
    if project_file is None and not workspace.assets:
        raise Refused(f"there is no {PROJECT_FILE} here or in any folder above. Give the files with --assets")
    folder = project_file.parent if project_file else Path()
    for path in () if dry_run else recover(folder):
        echo(f"note: {shown(path)} is put back as it was before an unfinished write", err=True)
    sources = workspace.sources()
    stored = {name: StoredFile.read(path) for name, path in sources.resources() if isinstance(path, Path)}
    texts = {name: file.text for name, file in stored.items()}
    project = None
    if project_file:
        stored[shown(project_file)] = StoredFile.read(project_file)
        project = SourceFile(shown(project_file), stored[shown(project_file)].text)
    analysis = Analyzer(sources.registry, policy=sources.policy, game=sources.game, project=project).analyze(texts)
    if errors := [found for found in analysis.diagnostics if found.severity == "error"]:
        echo(AssetError(errors), err=True)
        raise Refused("an error can hide a use of the name, so correct these first")
    analysis = analysis.about({*names_at(old), normal(new)})
    symbol = symbol_at(analysis.index, old)
    result = rename(analysis, symbol, new)
    texts = result.texts | recorded(analysis, result, new, record_file(sources))
    if not dry_run:
        files = (stored.get(name) or StoredFile(Path(name), None, "") for name in texts)
        write_all([_write(file, text, sources) for file, text in zip(files, texts.values(), strict=True)], folder)
    for name, text in result.texts.items():
        _print_lines(SourceFile(name, text), result.replacements)
    for notice in result.notices:
        echo(f"note: {notice}", err=True)
    extent = f"{counted(len(result.replacements), 'place')} in {counted(len(result.texts), 'file')}"
    echo(f"{'would rename' if dry_run else 'renamed'} {described(symbol)} to '{new}': {extent}")


def _write(file: StoredFile, text: str, sources: Sources) -> Write:
    """The write of a file's new text. A file that is left blank is deleted, unless the project names it."""
    write = file.changed_to(text)
    return write if text.strip() or real(file.path) in map(real, sources.disk_paths) else write._replace(after=None)


def _print_lines(file: SourceFile, replacements: list[tuple[Span, str]]) -> None:
    """Print each line of a file's new text that has a replacement in it."""
    numbers = set()
    shift = 0
    for span, text in replacements:
        if span.file == file.name:
            numbers.add(file.line_of(span.start + shift))
            shift += len(text) - (span.end - span.start)
    lines = LINE_END.split(file.text)
    for number in sorted(numbers):
        echo(f"{file.name}:{number}: {lines[number - 1].strip()}")
