"""One asset as the checks and the index see it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from treeai._assets.checks.labels import Labels
from treeai._language.schema.reader import Reader
from treeai._language.schema.references import Asset
from treeai._systems.senses.levels import LevelUse, level_uses


@dataclass(eq=False)
class Entry:
    """An asset, or None if it could not be read, with what reading it found. A variant has its `base`."""

    asset: Asset | None
    reader: Reader
    base: Entry | None = None

    @property
    def uses(self) -> list[Asset]:
        return list(dict.fromkeys(ref.asset for ref in self.reader.references if ref.asset))

    @property
    def runs_with(self) -> list[Asset]:
        """What it uses once it is loaded. A variant has no more need of its base, as it holds what it inherits."""
        extends = getattr(self.asset, "extends", None)
        return list(dict.fromkeys(ref.asset for ref in self.reader.references if ref.asset and ref is not extends))

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.asset, self.reader)

    @cached_property
    def levels(self) -> list[LevelUse]:
        return list(level_uses(self.reader))
