import shutil
import subprocess

import pytest

SETTINGS = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false", "protocol.file.allow=always"]


def git(*arguments, folder="."):
    """Runs git, or else skips the test."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    options = [word for setting in SETTINGS for word in ("-c", setting)]
    subprocess.run(["git", *options, *map(str, arguments)], cwd=folder, check=True, capture_output=True)
