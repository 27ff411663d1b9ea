"""All that the commands print goes through here, so that no name in an asset can command the terminal."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

import click

from treeai._core.diagnostics import CONTROL, Diagnostic, escaped_lines


def echo(message: object = "", *, err: bool = False, nl: bool = True, **style: Any) -> None:
    """Print a message with its control characters escaped. `style` has the keywords of `click.style`."""
    text = escaped_lines(str(message))
    click.echo(click.style(text, **style) if style else text, err=err, nl=nl)


def json_text(data: Any) -> str:
    """Data as JSON, with JSON's own escapes for the control characters that it would otherwise leave raw."""
    text = json.dumps(data, indent=2, ensure_ascii=False)
    return CONTROL.sub(lambda found: found[0] if found[0] == "\n" else f"\\u{ord(found[0]):04x}", text)


def print_json(data: Any) -> None:
    click.echo(json_text(data))


def print_warnings(warnings: Iterable[Diagnostic]) -> None:
    """Print each distinct warning on stderr."""
    for warning in dict.fromkeys(warnings):
        echo(warning, err=True)
