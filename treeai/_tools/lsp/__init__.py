"""The language server: what `_assets` and `_editing` know of a project, in the words of LSP."""
