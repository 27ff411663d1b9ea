"""The world: its clock, its actors and its tick."""
