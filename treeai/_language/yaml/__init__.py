"""YAML files as items that know where they were written."""
