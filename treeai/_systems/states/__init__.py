"""State trees: their definitions, and the control node that runs one on either engine."""
