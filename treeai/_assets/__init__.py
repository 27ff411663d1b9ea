"""From files to checked definitions: reading YAML, resolving names, and reporting every problem."""
