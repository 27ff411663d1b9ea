"""Converting between offsets in a text and LSP positions, whose columns count in the client's encoding."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

from lsprotocol import types
from pygls.workspace import PositionCodec

from treeai._yaml.edits.splices import LINE_END


class Positions:
    """The positions of one text. pygls's own would also end a line at a form feed, as no editor does."""

    def __init__(self, text: str, codec: PositionCodec) -> None:
        breaks = [found.span() for found in LINE_END.finditer(text)]
        self._text = text
        self._units = codec.client_num_units
        self._starts = [0, *(end for _, end in breaks)]
        self._ends = [*(start for start, _ in breaks), len(text)]

    def offset(self, position: types.Position) -> int:
        """The offset of a position. A column beyond the end of its line counts as the end of that line."""
        if position.line >= len(self._starts):
            return len(self._text)
        start = self._starts[position.line]
        offsets = range(start, self._ends[position.line])
        return start + bisect_left(offsets, position.character, key=lambda end: self._width(start, end))

    def position(self, offset: int) -> types.Position:
        line = bisect_right(self._starts, offset) - 1
        return types.Position(line, self._width(self._starts[line], min(offset, self._ends[line])))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def _width(self, start: int, end: int) -> int:
        text = self._text[start:end]
        return len(text) if text.isascii() else self._units(text)
