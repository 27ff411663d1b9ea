"""The nodes and modifiers of behavior trees: how each is written, checked and run."""
