"""The signs of `guided` in a rendered street, read from the window."""

import numpy as np
from support import field

from phosnav.environment import WalkEnv

GUIDED = {"version": 1, "name": "g", "scene": "guided", "prosthesis": None, "update_rate_hz": 10}
KERB_Z_M = -5


def slab(kind, z_m, length_m):
    return {"kind": kind, "x_m": 0, "z_m": z_m, "width_m": 60, "length_m": length_m}


def sign(percept):
    """The sign in a picture of 60 pixels a side."""
    is_white = percept[..., 0] > 200
    if is_white[35, :40].all() and is_white[45, 5]:
        return "look left"
    if is_white[35, 20:].all() and is_white[45, 54]:
        return "look right"
    return "go" if is_white[28:, 30].all() else "ball"


def test_at_a_kerb_it_says_go_only_after_a_look_to_each_side():
    road = slab("road", -8.5, 60) | {"width_m": 7, "heading_deg": 90}
    structures = [slab("pavement", 2.5, 15), road, slab("pavement", -21, 18)]
    street = field(24) | {"structures": structures}
    env = WalkEnv(scenario=street, condition=GUIDED, observation_px=60)
    _, info = env.reset(seed=0)
    seen = []

    def step(pace, heading_deg):
        """Walks north while the head turns."""
        nonlocal info
        head_rad = np.radians(info["heading_deg"])
        turn = np.clip((heading_deg - info["heading_deg"]) / 12, -1, 1)
        nod = np.clip((-10 - info["pitch_deg"]) / 6, -1, 1)
        action = [pace * np.cos(head_rad), -pace * np.sin(head_rad), turn, nod]
        observation, *_, info = env.step(action)
        seen.append(sign(observation["percept"]))

    while "look left" not in seen and info["z_m"] > KERB_Z_M:
        step(0.8, 0)
    assert 0.7 < info["z_m"] - KERB_Z_M < 1.5
    for heading_deg, steps in [(0, 10), (-100, 16), (100, 24)]:
        assert "go" not in seen
        for _ in range(steps):
            step(0, heading_deg)
    assert "look right" in seen
    for heading_deg in range(100, -60, -8):
        step(0, heading_deg)
    assert "go" in seen, seen
