"""The systems of a world, one to a folder."""
