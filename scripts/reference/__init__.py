"""Makes the generated pages of docs/reference from the declarations and their docstrings."""

from pathlib import Path

from scripts.reference import command_line, language, python_api, warning_codes

FOLDER = Path(__file__).parents[2] / "docs" / "reference"
NOTICE = "<!-- Generated from the source's docstrings by `python dev.py reference`. Edit those, not this page. -->"


def pages() -> dict[Path, str]:
    """The text of each page, by its file."""
    blocks = {
        **language.pages(),
        "warnings.md": warning_codes.page(),
        "command-line.md": command_line.page(),
        "python.md": python_api.page(),
    }
    return {FOLDER / name: "\n\n".join(filter(None, [NOTICE, *parts])) + "\n" for name, parts in blocks.items()}
