"""The `treeai` command."""

from __future__ import annotations

import atexit
import gc
import importlib
import io
import logging
import sys
from typing import Any

import click

from treeai._core.diagnostics import AssetError, Error
from treeai._core.version import __version__
from treeai._tools.cli.output import echo

# Each is the function `command` in the module of its name, imported only when it is used.
COMMANDS = (
    "init",
    "studio",
    "run",
    "test",
    "explore",
    "validate",
    "rename",
    "graph",
    "diff",
    "explain",
    "view",
    "sweep",
    "tasks",
    "schema",
    "import",
    "lsp",
)
# These run no game, end soon, and free little. In a large project, collecting their garbage would double their time.
_BRIEF = ("validate", "rename", "graph", "diff", "view", "tasks", "schema", "import")

FAILED = 1
INVALID = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(
            f"treeai._tools.cli.{cmd_name.replace('import', 'import_')}"
        ).command
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"there is no command '{args[0]}'. There are: {', '.join(COMMANDS)}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AssetError as error:
            echo(str(error), err=True)
            ctx.exit(INVALID)
        except Error as error:
            echo(f"error: {error}", err=True)
            ctx.exit(FAILED)
        except click.ClickException as error:
            text = io.StringIO()
            error.show(text)
            echo(text.getvalue(), err=True, nl=False)
            ctx.exit(error.exit_code)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except OSError as error:
            echo(f"error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}", err=True)
            ctx.exit(INVALID)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="treeai")
def cli() -> None:
    """Game AI in YAML: behavior trees, state trees, tactical assignment and lane spawning.

    The exit status is 0 for success, 1 for a failed expectation or an error at run time, and 2 for invalid assets
    or usage.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # a pipe on Windows is not UTF-8
    logging.getLogger("treeai").addHandler(logging.NullHandler())  # the commands report diagnostics themselves
    if sys.argv[1:2] and sys.argv[1] in _BRIEF:
        gc.disable()
        atexit.register(gc.freeze)  # or Python would collect on its way out
    cli(prog_name="treeai", windows_expand_args=False)  # click would expand names and settings too: see paths.py
