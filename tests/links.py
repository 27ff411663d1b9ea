from pathlib import Path

import pytest


def make_link(name, target, *, to_folder=False):
    """Makes a symbolic link, or else skips the test."""
    try:
        Path(name).symlink_to(target, target_is_directory=to_folder)
    except OSError:
        pytest.skip("this user may not make links")
    if not Path(name).is_symlink():
        pytest.skip("this system only pretends to make links, as Wine does")
