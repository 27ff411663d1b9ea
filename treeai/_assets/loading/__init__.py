"""From files to checked assets."""
