assets: [trees, plans, scenarios]
plugins: [treeai.sandbox, my_game_8806893, outpost_8806893]
policy: default
