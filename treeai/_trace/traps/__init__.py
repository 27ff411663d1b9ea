"""Warnings about mistakes that show only as a world runs. `watching.watch_for_traps` is the way in."""
