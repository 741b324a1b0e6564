"""Walk streets seeing only what a visual prosthesis would show.

`Pipeline` turns camera frames into percepts, and `Phosphenes` turns amplitudes into them.
`gymnasium.make("phosnav/Walk-v0")` steps a world. `Results` and `analyze` read what trials left.
"""

import gymnasium

from . import _native, _runtime
from ._filters import SeenObject
from .analysis import Analysis, analyze
from .conditions import Condition
from .phosphenes import Phosphenes
from .pipeline import Pipeline, Stages
from .results import Results, Trial
from .scenarios import Scenario

__all__ = [
    "LABELS",
    "Analysis",
    "Condition",
    "Phosphenes",
    "Pipeline",
    "Results",
    "Scenario",
    "SeenObject",
    "Stages",
    "Trial",
    "analyze",
]

__version__: str = _native.VERSION

LABELS: tuple[str, ...] = tuple(_native.LABELS)
"""The name of each number in a filter's `labels`."""

_runtime.prepare()
gymnasium.register(
    "phosnav/Walk-v0",
    entry_point="phosnav.environment:WalkEnv",
    vector_entry_point="phosnav.environment:WalkVectorEnv",
)
