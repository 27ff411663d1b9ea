"""Changing YAML files by splicing their text, so that all that an edit does not touch stays as it was typed."""
