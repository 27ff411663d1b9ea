"""What a run leaves behind: its events in words, recordings, and warnings of traps."""
