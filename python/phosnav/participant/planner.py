"""The teacher: a planner that sees the truth, and rates each way that the body could go."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..environment import Info, WalkEnv

WAY_COUNT = 36
# Clockwise from the head. After these comes one more choice, which is to stand still.
WAYS_DEG = np.arange(WAY_COUNT) * 360 / WAY_COUNT
REACH_M = 3.0
# A cylinder that just fits where the body does, and one that keeps a berth.
TIGHT_M = 0.24
WIDE_M = 0.45
# Ground that can be gained only by brushing past something counts for this much.
TIGHT_SHARE = 0.4
# Someone who is beside the optimal path rejoins it this far on.
REJOINING_M = 3.0
# A way that meets traffic within this distance is no way.
TRAFFIC_M = 2.5
# A probe at this share of the top speed all but stands.
CREEPING_PACE = 0.04


class Lesson(NamedTuple):
    """What the planner makes of one moment."""

    # For each way, how much nearer it leads to the goal, less what it would walk into.
    gains_m: NDArray[np.float64]
    # Whether traffic is about to cross the best way, and would miss someone who stood.
    should_wait: bool


def lesson(env: WalkEnv, info: Info, route_m: NDArray[np.float64]) -> Lesson:
    """Rates the ways from where `info` has the body, given the optimal path."""
    tight = env.survey(WAYS_DEG, TIGHT_M, REACH_M)
    wide = env.survey(WAYS_DEG, WIDE_M, REACH_M)
    at_m = np.array([[info["x_m"], info["z_m"]]])
    headings_rad = np.radians(info["heading_deg"] + WAYS_DEG)
    directions = np.stack([np.sin(headings_rad), -np.cos(headings_rad)], 1)

    def gains_within_m(free_m: NDArray[np.float64]) -> NDArray[np.float64]:
        ends_m = at_m + free_m[:, None] * directions
        # Walking up to an obstacle gains ground, but leads nowhere.
        return remaining_m(at_m, route_m) - remaining_m(ends_m, route_m) - (REACH_M - free_m)

    gains_m = TIGHT_SHARE * gains_within_m(tight.fixed_m)
    gains_m += (1 - TIGHT_SHARE) * gains_within_m(wide.fixed_m)
    is_crossed = wide.traffic_m < np.minimum(TRAFFIC_M, tight.fixed_m)
    should_wait = bool(is_crossed[gains_m.argmax()]) and _is_safe_to_stand(env)
    return Lesson(gains_m - is_crossed * (2 * REACH_M - wide.traffic_m), should_wait)


def remaining_m(places_m: NDArray[np.float64], route_m: NDArray[np.float64]) -> NDArray[np.float64]:
    """The way to the route's end from each place, for someone who rejoins it at a slant.

    If the way straight back to it counted, every berth would cost as much as its width.
    """
    legs_m = np.diff(route_m, axis=0)
    lengths_m = np.hypot(*legs_m.T).clip(1e-6)
    offsets_m = places_m[:, None] - route_m[:-1]
    along_m = ((offsets_m * legs_m).sum(2) / lengths_m).clip(0, lengths_m)
    across_m = np.linalg.norm(offsets_m - (along_m / lengths_m)[..., None] * legs_m, axis=2)
    nearest = across_m.argmin(1, keepdims=True)
    beyond_m = np.take_along_axis(lengths_m[::-1].cumsum()[::-1] - along_m, nearest, 1)[:, 0]
    slant_m = beyond_m.clip(max=REJOINING_M)
    ways_m: NDArray[np.float64] = np.hypot(across_m.min(1), slant_m) + beyond_m - slant_m
    return ways_m


def _is_safe_to_stand(env: WalkEnv) -> bool:
    # A probe heeds only what lies before it, so one goes each way.
    reach_m = CREEPING_PACE * REACH_M
    return bool(env.survey([0, 180], WIDE_M, reach_m, CREEPING_PACE).traffic_m.min() >= reach_m)
