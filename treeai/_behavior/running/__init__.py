"""A tree as it runs: its ops, and the slots that hold one actor's state."""
