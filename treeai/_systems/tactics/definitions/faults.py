"""What went wrong in an evaluation without stopping it."""

from treeai._core.diagnostics import Code, Diagnostic, Location, describe, warning


class Faults:
    """Keeps the first fault of each rule: one bad property can fail a million pairs."""

    def __init__(self) -> None:
        self.by_location: dict[Location, Diagnostic] = {}

    def note(self, at: Location, consequence: str, error: Exception) -> None:
        if at not in self.by_location:
            self.by_location[at] = warning(Code.PLAN_FAULT, f"{consequence}: {describe(error)}", at)
