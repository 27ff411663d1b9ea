"""`treeai explore`."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

import click

from treeai._assets.assets import library_of
from treeai._assets.workspace import Workspace
from treeai._core.diagnostics import counted, escaped
from treeai._language.yaml.files import shown
from treeai._scenarios.explore.search import RUNS, Find, Search
from treeai._scenarios.explore.writing import free_names, with_name, write_new
from treeai._scenarios.sweep.snapshot import Snapshot
from treeai._scenarios.verdict import first_few
from treeai._tools.cli.main import FAILED
from treeai._tools.cli.options import OUTPUT_FOLDER, json_option, workspace_options
from treeai._tools.cli.output import echo, print_json, print_warnings
from treeai._tools.cli.paths import name_or_path
from treeai._tools.cli.shell import command_line

_MOST_UNREACHED = 10


@click.command("explore")
@click.argument("scenario", type=name_or_path)
@click.option("--runs", type=click.IntRange(1), default=RUNS, show_default=True, help="How many runs to try.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="The seed of the search.")
@click.option("-j", "--jobs", type=click.IntRange(1), help="Processes. By default, one for each core if that pays.")
@click.option("-o", "--output", type=OUTPUT_FOLDER, help="Write each find to this folder, as a scenario that fails.")
@json_option
@workspace_options
def command(
    scenario: str, runs: int, seed: int, jobs: int | None, output: Path | None, as_json: bool, workspace: Workspace
) -> None:
    """Play SCENARIO with other inputs, and show the shortest that break an expectation or raise an error.

    Its "explore" block says what may happen. Without one, that is inferred from its trees.
    """
    assets, found = workspace.find(scenario, ["scenario"])
    sources = library_of(assets).sources
    snapshot = None if jobs == 1 else Snapshot.of(sources)
    print_warnings(assets.warnings)
    search = Search(found, assets, seed)
    if search.inferred and not as_json:
        echo(f"{escaped(found.name)} has no explore block, so this one was inferred. Paste it in to change it:\n")
        echo(search.inferred)
    if all(one.is_timed for one in found.expect):
        echo("Only errors can be found: this scenario has no 'always', 'whenever' or 'can_return_to'.", err=True)
    names = free_names(found.name, assets.names("scenario"))
    files: dict[int, Path] = {}  # by the find's place
    is_interrupted = False
    try:
        with _progress(runs) as (show, pause), closing(search.play(runs, jobs, snapshot)) as steps:
            for find in steps:
                show(search)
                place = len(search.finds) - 1
                try:
                    if find and find.body and output:
                        files[place] = write_new(output, names, find.body)
                finally:  # a find that cannot be written is still told
                    if find and not as_json:
                        pause()
                        _print_find(find, place + 1, files.get(place))
    except KeyboardInterrupt:
        is_interrupted = True
    if as_json:
        data = search.to_dict()
        data["interrupted"] = is_interrupted
        for place, (entry, find) in enumerate(zip(data["finds"], search.finds, strict=True)):
            file = files.get(place)
            text = find.body and with_name(file.stem if file else next(names), find.body)
            entry |= {"file": file and shown(file), "yaml": text}
        print_json(data)
    else:
        _print_summary(search, f"interrupted after {search.runs:,} of {runs:,} runs" if is_interrupted else None)
        if output and files:
            apart = [*workspace.assets, *filter(None, [sources.local])]
            options = [*(("--assets", str(one)) for one in apart), *(("--plugin", one) for one in workspace.plugins)]
            echo(f"To test: {command_line(['treeai', 'test', str(output), *(w for pair in options for w in pair)])}")
        elif any(find.body for find in search.finds):
            echo("To keep each find as a scenario, add: -o found")
    if search.finds or is_interrupted:
        raise SystemExit(FAILED)


@contextmanager
def _progress(runs: int) -> Iterator[tuple[Callable[[Search], None], Callable[[], None]]]:
    """A function that shows the bar, and one that takes it away so that a find can be printed."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True)
    columns = (BarColumn(), MofNCompleteColumn(), "runs", TimeRemainingColumn(), "left", "{task.description}")
    progress = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    bar = progress.add_task("", total=runs)

    def show(search: Search) -> None:
        if console.is_terminal:
            progress.update(bar, completed=search.runs, description=counted(len(search.finds), "find"))
            progress.start()

    with progress if console.is_terminal else nullcontext():
        yield show, progress.stop if console.is_terminal else lambda: None


def _print_find(find: Find, number: int, file: Path | None) -> None:
    echo(f"FIND {number}", nl=False, fg="red", bold=True)
    echo(f"  {escaped(find.story.headline)}")
    for step in find.story.steps:
        time = "" if step.time is None else f"{round(step.time, 3):g}s"
        echo(f"  {time:>7} {'>' if step.is_input else ' '} {escaped(step.text)}", bold=step.is_input)
    echo(textwrap.indent(find.story.explanation, "  "))
    written = f", and written to {shown(file)}" if file else ""
    echo(f"  Found in run {find.run:,}, with {counted(len(find.trial.inputs), 'input')} left{written}.\n")


def _print_summary(search: Search, interruption: str | None) -> None:
    if warnings := first_few([*map(str, search.warnings)]):
        echo("Warnings, which are no finds:")
        echo(textwrap.indent("\n".join(warnings), "  "))
    for place in search.unused:
        echo(f"{place} never happened")
    for place in search.untested:
        echo(f"{place} was never tested: no run had an occasion with all of its 'within' left")
    *unreached, total = search.coverage.report().split("\n")
    more = len(unreached) - _MOST_UNREACHED
    echo("\n".join([*unreached[:_MOST_UNREACHED], *([f"and {more} more"] if more > 0 else []), total]))
    finds = counted(len(search.finds), "find") if search.finds else "no find"
    echo(f"{finds}, {interruption}" if interruption else f"{finds} in {counted(search.runs, 'run')}")
