"""Tactical assignment: commands and orders, plans, and the sessions that share units out among targets."""
