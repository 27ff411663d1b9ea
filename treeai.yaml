# The project file. Every command finds it from this folder or any folder below.
assets: [trees, plans, scenarios]   # searched recursively for .yaml and .yml
plugins: [treeai.sandbox, my_game]  # modules with a register(registry): the only code that assets can reach
policy: default                     # the capacity policy of worlds that name none
