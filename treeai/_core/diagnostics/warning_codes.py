"""The codes of warnings. Users write them in comments, so a released one never changes. See docs/warnings.md."""

from enum import StrEnum, auto


class Code(StrEnum):
    """What kind of mistake a warning is about. Its value is its name in kebab case."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name.lower().replace("_", "-")

    # While loading.
    BAD_IGNORE = auto()
    PLAIN_TEXT = auto()
    UNUSED_KEY = auto()
    CONFLICTING_DEFAULT = auto()
    UNDECLARED_SHARED_KEY = auto()
    NO_EFFECT = auto()
    DEAD_BRANCH = auto()
    DEAD_TRANSITION = auto()
    UNREACHABLE_STATE = auto()
    AMBIGUOUS_STATE = auto()
    OUTCOME_AS_EVENT = auto()
    UNLISTED_COMMAND = auto()
    UNMAPPED_INTENT = auto()
    UNKNOWN_SOURCE_TAG = auto()
    UNKNOWN_ACTOR = auto()
    UNKNOWN_STATE = auto()
    UNKNOWN_LEVEL = auto()
    UNUSED_MOCK = auto()
    MOCK_ONLY = auto()
    AFTER_THE_END = auto()
    MISSPELLED_EVENT = auto()
    MISSPELLED_TAG = auto()
    MISSPELLED_TEAM = auto()
    MISSPELLED_PROPERTY = auto()
    INSTANT_STATE = auto()
    NOT_CANCELABLE = auto()

    # While running.
    NO_RECIPIENT = auto()
    EVENT_OVERFLOW = auto()
    PLAN_FAULT = auto()
    ORDER_REFUSED = auto()
    UNKNOWN_KEY = auto()
    INVALID_BODY = auto()
    UNBOUND_POSITION = auto()
    UNINDEXED_BODIES = auto()
    STATE_LOST = auto()
    TASK_NOT_SAVED = auto()
    DRAW_FAILED = auto()
    NO_BOUNDS = auto()
    UNREPEATABLE_RUN = auto()
    SHADOWED_PROPERTY = auto()

    # While running, if a tool watches for traps.
    STATE_LOOP = auto()
    FOREVER_ENDED = auto()
    TASK_RESTARTS = auto()
    ORDER_FLIPS = auto()
    ORDER_RESTARTS = auto()
