"""The assets of tactics: commands, unit types, plans and capacity policies."""
