"""Running scenarios and checking what they expect."""
