"""Sources: where a plan gets its units and targets."""
