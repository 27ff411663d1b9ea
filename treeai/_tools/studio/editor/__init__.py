"""The studio's editor: assets as outlines and forms, and each change to them as an edit of their YAML text."""

from treeai._tools.studio.editor.handlers import Editor

__all__ = ["Editor"]
