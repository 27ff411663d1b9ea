"""Ways for people to review assets and runs: graphs, diffs, explanations and replays."""
