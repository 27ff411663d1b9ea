"""Where the time of a world's ticks goes."""
