"""What if: a scenario played with the files before and after an edit, and where the two runs part."""
