"""The teacher: a planner that sees the truth, and rates each way that the body could go."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..environment import Survey, WalkEnv

WAY_COUNT = 36
# Clockwise from the head. After these comes one more choice, which is to stand still.
WAYS_DEG = np.arange(WAY_COUNT) * 360 / WAY_COUNT
REACH_M = 3.0
# A cylinder that just fits where the body does, and one that keeps a berth.
TIGHT_M = 0.24
WIDE_M = 0.45
# Ground that can be gained only by brushing past something counts for this much.
TIGHT_SHARE = 0.4
# A way that meets traffic within this distance is no way.
TRAFFIC_M = 2.5
# A probe at this share of the top speed all but stands.
CREEPING_PACE = 0.04


class Lesson(NamedTuple):
    """What the planner makes of one moment."""

    # For each way, how much nearer it leads to the goal, less what it would walk into.
    gains_m: NDArray[np.float64]
    # For each way, how far the body could go before it met anything, up to the reach.
    clear_m: NDArray[np.float64]
    # Whether traffic is about to cross the best way, and would miss someone who stood.
    should_wait: bool


def lesson(env: WalkEnv) -> Lesson:
    """Rates the ways from where the body is."""
    tight = env.survey(WAYS_DEG, TIGHT_M, REACH_M)
    wide = env.survey(WAYS_DEG, WIDE_M, REACH_M)
    gains_m = TIGHT_SHARE * _gains_m(tight) + (1 - TIGHT_SHARE) * _gains_m(wide)
    is_crossed = wide.traffic_m < np.minimum(TRAFFIC_M, tight.fixed_m)
    should_wait = bool(is_crossed[gains_m.argmax()]) and _is_safe_to_stand(env)
    gains_m -= is_crossed * (2 * REACH_M - wide.traffic_m)
    return Lesson(gains_m, np.minimum(tight.fixed_m, tight.traffic_m), should_wait)


def _gains_m(survey: Survey) -> NDArray[np.float64]:
    # Walking up to an obstacle gains ground, but leads nowhere.
    return survey.gained_m - (REACH_M - survey.fixed_m)


def _is_safe_to_stand(env: WalkEnv) -> bool:
    # A probe heeds only what lies before it, so one goes each way.
    reach_m = CREEPING_PACE * REACH_M
    return bool(env.survey([0, 180], WIDE_M, reach_m, CREEPING_PACE).traffic_m.min() >= reach_m)
