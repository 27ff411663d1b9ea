"""Running unchanged py_trees behaviours as tasks."""
