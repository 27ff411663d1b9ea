"""A project for the tools that keep running while it is edited: its files, its plugins and their changes."""
