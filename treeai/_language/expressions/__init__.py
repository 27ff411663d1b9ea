"""The expression language: its parser, its compiler and its functions."""
