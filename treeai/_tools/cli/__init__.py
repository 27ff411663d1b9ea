"""The `treeai` command, with one module for each of its commands."""
