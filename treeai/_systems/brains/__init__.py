"""Brains: the system that runs each actor's own tree."""
