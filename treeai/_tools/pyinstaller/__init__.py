"""The hook that tells PyInstaller what a frozen game needs. The entry point `pyinstaller40` leads here."""

from pathlib import Path


def hook_dirs() -> list[str]:
    return [str(Path(__file__).parent)]
