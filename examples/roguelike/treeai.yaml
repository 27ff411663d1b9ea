assets: [ai]
plugins: [rogue_ai]
game: Rogue
