"""Every name in the assets, and each place that uses it."""
