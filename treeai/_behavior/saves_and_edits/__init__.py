"""Keeping a running tree's state through a save or an edit."""
