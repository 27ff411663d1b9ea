"""The asset language: located values, expressions, parameter types, and the catalog of what is registered."""
