"""The limits on a tree, which the YAML parser, the loader and the engines all keep to."""

import sys

DEEPEST = 200
MOST_NODES = 200_000

_FRAMES_A_LEVEL = 8
_DEFAULT_LIMIT = 1000
_ORDINARY_DEPTH = 60


def reserve_stack(levels: int) -> None:
    """Raise the recursion limit, and never lower it, if walking `levels` deep might pass it."""
    if levels > _ORDINARY_DEPTH:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _DEFAULT_LIMIT + levels * _FRAMES_A_LEVEL))
