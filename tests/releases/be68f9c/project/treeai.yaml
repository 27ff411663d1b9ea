assets: [trees, plans, scenarios]
plugins: [treeai.sandbox, my_game_be68f9c, outpost_be68f9c]
policy: default
