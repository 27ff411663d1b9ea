"""What a running world is made of: statuses, actors, the clock, and the types that tasks are written against."""
