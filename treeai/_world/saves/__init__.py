"""Saving a world as JSON, and restoring it.

The attribute names of the built-in tasks and controls are part of the format. tests/world/saves keeps a save of
each released format, with all of them running, so that a rename cannot go unnoticed.
"""
