# Recipes for trees. `treeai test` in this folder plays them all.
plugins: [treeai.sandbox]
