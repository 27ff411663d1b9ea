"""From text to checked values: YAML, expressions, and the types that read both."""
