"""Declarations: the value types that read an item, convert a result and give a schema, and the catalog."""
