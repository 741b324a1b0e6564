"""The teacher: a planner that sees the truth, and rates each way that the body could go."""

import numpy as np
from numpy.typing import NDArray

from ..environment import WalkEnv

WAY_COUNT = 36
# Clockwise from the head. After these comes one more choice, which is to stand still.
WAYS_DEG = np.arange(WAY_COUNT) * 360 / WAY_COUNT
REACH_M = 3.0
# A cylinder that just fits where the body does, and one that keeps a berth.
TIGHT_M = 0.24
WIDE_M = 0.45
# Ground that can be gained only by brushing past something counts for this much.
TIGHT_SHARE = 0.4
# A way that meets traffic within this distance is no way, and the planner would sooner wait.
TRAFFIC_M = 2.5
# Waiting for traffic to pass is as good as this share of the gain that it stands in the way of.
PATIENCE = 0.6
# Choices whose gains differ by this much are e times apart in the lesson.
TOLERANCE_M = 0.12


def lesson(env: WalkEnv, remaining_m: float) -> NDArray[np.float64]:
    """How strongly the planner recommends each choice. The shares add up to 1."""
    tight = env.survey(WAYS_DEG, TIGHT_M, REACH_M)
    wide = env.survey(WAYS_DEG, WIDE_M, REACH_M)
    # Walking up to an obstacle gains ground, but leads nowhere.
    tight_gains_m = (remaining_m - tight.remaining_m) - (REACH_M - tight.fixed_m)
    wide_gains_m = (remaining_m - wide.remaining_m) - (REACH_M - wide.fixed_m)
    gains_m = TIGHT_SHARE * tight_gains_m + (1 - TIGHT_SHARE) * wide_gains_m
    is_crossed = wide.traffic_m < np.minimum(TRAFFIC_M, tight.fixed_m)
    is_held_up = is_crossed[gains_m.argmax()] and wide.traffic_m.min() > 0
    standing_m = PATIENCE * gains_m.max() if is_held_up else -np.inf
    gains_m = np.append(gains_m - is_crossed * (2 * REACH_M - wide.traffic_m), standing_m)
    shares: NDArray[np.float64] = np.exp((gains_m - gains_m.max()) / TOLERANCE_M)
    shares /= shares.sum()
    return shares
