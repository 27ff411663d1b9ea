"""Lanes: who is winning in each strip of the field, and where to spawn because of it."""
