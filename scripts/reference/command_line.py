"""The page of the `treeai` command."""

import inspect
import textwrap
from collections.abc import Iterator

import click

from scripts.reference.markdown import fenced, prose, table
from treeai._tools.cli.main import cli


def page() -> Iterator[str]:
    root = click.Context(cli, info_name="treeai", **cli.context_settings)
    commands = {name: cli.get_command(root, name) for name in cli.list_commands(root)}
    yield "# Command line"
    yield from list(_help(cli))[1:]
    yield "`treeai --version` prints the version, and `treeai COMMAND --help` prints a command's part of this page."
    rows = [(f"[`{name}`](#treeai-{name})", prose(one.get_short_help_str(200))) for name, one in commands.items()]
    yield table(["Command", "Does"], rows)
    for name, command in commands.items():
        context = click.Context(command, root, name)
        yield f"## `treeai {name}`"
        yield fenced("text", " ".join([context.command_path, *command.collect_usage_pieces(context)]))
        yield from _help(command)
        options = filter(
            None, (one.get_help_record(context) for one in command.params if isinstance(one, click.Option))
        )
        rows = [(f"`{option.replace('INTEGER RANGE', 'N')}`", prose(meaning)) for option, meaning in options]
        yield table(["Option", "Meaning"], rows)


def _help(command: click.Command) -> Iterator[str]:
    for block in inspect.cleandoc(command.help).split("\n\n") + inspect.cleandoc(command.epilog or "").split("\n\n"):
        is_verbatim = block.startswith("\b\n")  # click's mark
        yield fenced("text", textwrap.dedent(block[2:])) if is_verbatim else prose(block)
