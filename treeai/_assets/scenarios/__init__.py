"""Scenarios as they are written. `treeai._scenarios` runs them."""
