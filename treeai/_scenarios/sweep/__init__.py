"""Running a scenario over many seeds and settings, and comparing the results."""
