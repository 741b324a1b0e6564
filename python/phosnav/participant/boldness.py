"""How much more than it has learnt a participant is drawn to the goal. Nothing here is learned.

Someone who sees poorly, and has learnt only what collisions cost, would circle for ever before a
goal that stands near a wall.
"""

import math

import torch
from torch import Tensor

from .._native import GLANCE_S
from .memory import CELL_M, LINGERING, LINGERING_SD_M

# What is kept from glance to glance: the last goal cue, and two sums that give the goal's nearness.
KEPT_VALUES = 4
# This share of those sums outlasts a glance.
LASTING = 0.95
# Until the squares of its steps aside add up to this, the goal is taken to be far off.
LEAST_ASIDE_M2 = 0.005
# A way straight to the goal is always worth this much more than one across.
ALWAYS_M = 1.0
# Between these distances from the goal, that grows by this much.
NEAR_FROM_M = 10.0
NEAR_TO_M = 4.0
NEAR_M = 6.0
# Between these times in one neighbourhood, it grows by this much.
STUCK_FROM_S = 10.0
STUCK_TO_S = 30.0
STUCK_M = 4.0


def boldness_m(
    goal: Tensor, moved: Tensor, lingered: Tensor, kept: Tensor
) -> tuple[Tensor, Tensor]:
    """The goal's further pull, and what is to be kept for the next glance."""
    nearness_per_m, kept = goal_nearness_per_m(goal, moved, kept)
    # Each glance has added a bell of a known volume to the map.
    bell_cells = LINGERING * math.tau * (LINGERING_SD_M / CELL_M) ** 2
    stay_s = lingered.flatten(1).sum(1, keepdim=True) * (GLANCE_S / bell_cells)
    near = _share(nearness_per_m, 1 / NEAR_FROM_M, 1 / NEAR_TO_M)
    stuck = _share(stay_s, STUCK_FROM_S, STUCK_TO_S)
    return ALWAYS_M + NEAR_M * near + STUCK_M * stuck, kept


def goal_nearness_per_m(goal: Tensor, moved: Tensor, kept: Tensor) -> tuple[Tensor, Tensor]:
    """One over the goal's distance, from how its cue swings as the walker steps aside."""
    last_goal, sums = torch.split(kept, 2, 1)
    step_m, turned_deg = torch.split(moved, [2, 1], 1)
    turned_rad = turned_deg * (math.pi / 180)
    # The sine of the cue's swing to the left, once the head's own turn is taken out of it.
    along = (last_goal * goal).sum(1, keepdim=True)
    swung = _cross(last_goal, goal) * turned_rad.cos() - along * turned_rad.sin()
    aside_m = _cross(step_m, last_goal)
    sums = LASTING * sums + aside_m * torch.cat([swung, aside_m], 1)
    swings_m, asides_m2 = torch.split(sums, 1, 1)
    return swings_m / (asides_m2 + LEAST_ASIDE_M2), torch.cat([goal, sums], 1)


def _cross(first: Tensor, second: Tensor) -> Tensor:
    return first[:, :1] * second[:, 1:] - first[:, 1:] * second[:, :1]


def _share(value: Tensor, none_at: float, all_at: float) -> Tensor:
    return ((value - none_at) / (all_at - none_at)).clamp(0, 1)
