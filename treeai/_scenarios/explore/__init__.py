"""Playing a scenario with other inputs, to find what breaks it."""
