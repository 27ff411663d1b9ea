"""Claims: pools of room that trees, plans and the game share."""
