"""Orders: the system that runs each unit's current command."""
