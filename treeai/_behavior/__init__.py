"""Behavior trees: their nodes, and the two engines that run them."""
