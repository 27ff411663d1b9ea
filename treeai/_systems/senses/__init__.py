"""Senses: what an actor sees and hears of others, how sure it is, and where it last knew them to be."""
