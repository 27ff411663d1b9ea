"""The checks that need more than one asset."""
