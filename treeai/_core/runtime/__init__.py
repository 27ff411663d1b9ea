"""What the systems of a world share: the clock, events, the probe, and the bases of tasks and systems."""

from treeai._core.runtime.canvas import Canvas, Shape
from treeai._core.runtime.context import EPSILON, BaseContext, runtime_of
from treeai._core.runtime.delayed_events import DelayedEvents
from treeai._core.runtime.events import Event, Inbox
from treeai._core.runtime.patch import Loss, Losses, Patch
from treeai._core.runtime.probe import Detail, Probe
from treeai._core.runtime.runtime import Runtime, logger
from treeai._core.runtime.system import Data, Decoder, Encoder, Memo, Phase, Reload, System
from treeai._core.runtime.task import BaseControl, BaseGame, BaseTask, Child, Parameterized
from treeai._core.runtime.trace import (
    Diagnosed,
    Drawn,
    EventSent,
    Logged,
    OrderEnded,
    OrderStarted,
    Removed,
    SessionClosed,
    Spawned,
    TraceEvent,
    TurnEnded,
)
