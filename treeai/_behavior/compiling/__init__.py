"""Writing a tree out as Python."""
