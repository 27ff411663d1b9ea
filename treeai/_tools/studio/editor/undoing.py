"""The changes that can be undone and redone. They are the studio's, so every tab has them, also after a reload."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import count

from treeai._language.yaml.edits.paths import Address
from treeai._language.yaml.edits.splices import Changed, Refused
from treeai._language.yaml.edits.writes import Write, bytes_of, undoing
from treeai._tools.studio.editor.files import AssetFiles

_MOST_KEPT = 64 * 2**20  # bytes


@dataclass(eq=False)
class Step:
    """A change as it was last made, or last taken back.

    Attributes:
        before: The path in `file` that it started from, and `after` the one that it led to.
        is_set_aside: Whether the user has been told that a change from elsewhere blocks it.
    """

    number: int
    writes: list[Write]
    file: str
    before: Address
    after: Address
    is_set_aside: bool = False

    @property
    def size(self) -> int:
        return sum(len(write.before or b"") + len(write.after or b"") for write in self.writes)


class Steps:
    """The steps that are `done` and those that are `undone`, the latest last."""

    def __init__(self, files: AssetFiles) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self._files = files
        self._numbers = count(1)

    def add(self, writes: list[Write], file: str, before: Address, after: Address) -> int:
        self.done.append(Step(next(self._numbers), writes, file, before, after))
        self.undone.clear()
        excess = sum(step.size for step in self.done) - _MOST_KEPT
        while excess > 0 and len(self.done) > 1:
            excess -= self.done.pop(0).size
        return self.done[-1].number

    def numbered(self, number: int) -> Step:
        for step in (*self.done, *self.undone):
            if step.number == number:
                return step
        raise Refused("this change is too old to be undone")

    def first_free(self, steps: list[Step]) -> Step | None:
        """The latest step whose files are as it left them."""
        read = cache(bytes_of)
        for step in reversed(steps):
            with suppress(Refused):  # a file that cannot be read blocks its steps too
                if all(read(write.path) == write.after for write in step.writes):
                    return step
        return None

    def next_in(self, steps: list[Step], verb: str) -> Step:
        """The step to take back. Those that a change from elsewhere blocks are refused once, and then passed over."""
        free = self.first_free(steps)
        blocked = steps[steps.index(free) + 1 :] if free else steps
        if free and all(step.is_set_aside for step in blocked):
            return free
        if not blocked:
            raise Refused(f"there is nothing to {verb}")
        for step in blocked:
            step.is_set_aside = True
        changed = (write.path for write in blocked[-1].writes if bytes_of(write.path) != write.after)
        name = self._files.label(next(changed, blocked[-1].writes[0].path))
        advice = f". {verb.capitalize()} again to go on with {self._files.label(free.writes[0].path)}" if free else ""
        raise Changed(f"cannot {verb} that, as {name} has changed since in another editor{advice}")

    def revert(self, step: Step) -> None:
        """Take a step back. Taking it back once more is a redo."""
        writes = undoing(step.writes)
        self._files.apply(writes)
        source, target = (self.done, self.undone) if step in self.done else (self.undone, self.done)
        source.remove(step)
        target.append(Step(step.number, writes, step.file, step.after, step.before))
