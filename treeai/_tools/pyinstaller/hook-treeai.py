"""What of treeai goes into a frozen game. PyInstaller finds the rest by following `import` statements."""

from typing import Any

from treeai._assets.systems import modules_of_systems

# These are imported by name.
hiddenimports = ["treeai.sandbox", "treeai._behavior.engines.on_py_trees"]
hiddenimports += [module.__name__ for name in ("registration", "view") for module in modules_of_systems(name)]

# An import in treeai does not bring these in. One in the game does.
excludedimports = ["networkx", "numpy", "py_trees", "pygraphviz", "rich", "scipy"]

# What treeai uses of a library, and importing the library alone does not bring in.
PARTS = {"scipy": ["scipy.optimize", "scipy.sparse.csgraph"], "py_trees": ["py_trees.ports"]}


def hook(api: Any) -> None:
    for library, parts in PARTS.items():
        module = api.module_graph.find_node(library)
        if module is not None and module.filename:  # a missing or excluded one has no file
            api.add_imports(*parts)
