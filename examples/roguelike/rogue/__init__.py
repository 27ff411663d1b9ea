"""A small roguelike on python-tcod. It knows nothing of treeai."""
