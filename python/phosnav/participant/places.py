"""The places in which a participant practises."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Generated:
    """A new place of some layout for each walk."""

    layout: str
    traffic: bool = False

    def arguments(self, random: np.random.Generator) -> dict[str, Any]:
        """What makes an environment of it."""
        return {"layout": self.layout, "traffic": self.traffic}


class CrossTraffic:
    """Open ground over which people cross the way, at other moments in each walk.

    In the generated places traffic mostly runs along the way, and waiting is too rare to be learnt.
    """

    LENGTH_M = 28.0
    LANES_Z_M = (-5.0, -5.7, -9.5, -10.2, -14.0, -14.7, -18.5, -19.2, -23.0, -23.7)
    SPEEDS_MPS = (0.6, 1.3)
    # Whoever crosses turns round this many seconds from the way.
    HALF_TURN_S = 3.5

    def arguments(self, random: np.random.Generator) -> dict[str, Any]:
        """What makes an environment of it."""
        movers = []
        for z_m in self.LANES_Z_M:
            speed_mps = random.uniform(*self.SPEEDS_MPS)
            x_m = random.choice([-1.0, 1.0]) * speed_mps * self.HALF_TURN_S
            movement = {
                "waypoints": [{"x_m": -x_m, "z_m": z_m}],
                "speed_mps": speed_mps,
                "random_delay_s": 2 * self.HALF_TURN_S,
            }
            movers.append({"class": "person", "x_m": x_m, "z_m": z_m, "movement": movement})
        scenario = {
            "version": 1,
            "name": "cross traffic",
            "ground": {"x_m": 0, "z_m": -self.LENGTH_M / 2, "width_m": 60, "length_m": 60},
            "start": {"x_m": 0, "z_m": 0},
            "goals": [{"x_m": 0, "z_m": -self.LENGTH_M}],
            "objects": movers,
        }
        return {"scenario": scenario}


Place = Generated | CrossTraffic
PLACES: list[Place] = [
    CrossTraffic(),
    Generated("street", traffic=True),
    Generated("square", traffic=True),
    Generated("town", traffic=True),
    Generated("hazards"),
    Generated("corridor"),
    Generated("corridor_complex"),
]
