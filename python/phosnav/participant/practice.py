"""The walks on which a participant practises. A seed gives the same ones under every condition."""

import json
import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._native import NOD_DEG_PER_S, TURN_DEG_PER_S
from .._runtime import drawing_on_one_thread
from ..conditions import Condition
from ..environment import WalkEnv
from . import planner
from .places import PLACES

PERCEPT_PX = 64
# The window is surveyed in this many columns, for this far.
COLUMNS = 16
SIGHT_M = 6.4
WALK_S = 30
# Practice takes its places from seeds above this, so that it never meets one that is scored.
FIRST_PLACE = 2**48
# A walker who only obeyed would never see what a mistake looks like, or feel one. So each stretch
# of a walk follows the planner, heads straight for the goal, or strays.
MANNERS = {"obeys": 0.55, "heads_on": 0.25, "strays": 0.2}
STRETCH_S = (0.6, 2.4)


@dataclass
class Walk:
    """What was sensed at each glance of a walk, what was true, and the planner's lesson."""

    percept: NDArray[np.uint8]
    goal: NDArray[np.float32]
    touch: NDArray[np.float32]
    moved: NDArray[np.float32]
    # The distance to the first obstacle in each column.
    free_m: NDArray[np.float32]
    gains_m: NDArray[np.float32]
    clear_m: NDArray[np.float32]
    should_wait: NDArray[np.float32]


def column_bearings_deg(width_deg: float) -> NDArray[np.float64]:
    """The bearing of the middle of each column of a flat picture."""
    across = (2 * np.arange(COLUMNS) + 1) / COLUMNS - 1
    return np.degrees(np.arctan(across * math.tan(math.radians(width_deg / 2))))


def practise(practices: list[_native.Practice], seed: int, minutes: float) -> list[list[Walk]]:
    """The walks of each of some practices that share them.

    They last about so many minutes of simulated time, which are divided equally among the places.
    """
    first = practices[0]
    settings = json.loads(first.settings_json) | {"time_limit_s": WALK_S}
    conditions = [Condition._of(practice.condition) for practice in practices]
    percept_keys = ["percept"] + [f"percept_{number}" for number in range(1, len(practices))]
    randoms = [np.random.default_rng([seed, index]) for index in range(len(PLACES))]
    with drawing_on_one_thread():
        envs = [
            WalkEnv(
                **place.arguments(random),
                condition=conditions[0],
                other_conditions=conditions[1:],
                observation_px=PERCEPT_PX,
                observe=["touch"],
                settings=settings,
                participant=f"practice-{seed}",
            )
            for place, random in zip(PLACES, randoms, strict=True)
        ]

    def walks_in(env: WalkEnv, random: np.random.Generator) -> list[list[Walk]]:
        """For each walk, that of each practice."""
        walks = []
        left_s = 60 * minutes / len(PLACES)
        while left_s > 0:
            walks.append(Pupil(env, first, settings["speed_mps"], random).walk(percept_keys))
            left_s -= len(walks[-1][0].goal) * _native.GLANCE_S
        return walks

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        walks = [walk for walks in pool.map(walks_in, envs, randoms) for walk in walks]
    return [list(own) for own in zip(*walks, strict=True)]


class Pupil:
    """One walk in a new place, steered by the truth and by chance, and never by the percept."""

    def __init__(
        self,
        env: WalkEnv,
        practice: _native.Practice,
        speed_mps: float,
        random: np.random.Generator,
    ) -> None:
        self.env = env
        self.practice = practice
        self.speed_mps = speed_mps
        self.random = random
        seed = FIRST_PLACE + int(random.integers(FIRST_PLACE))
        self.seen, self.info = env.reset(seed=seed)
        self.manner = "obeys"
        self.stray_deg = 0.0
        self.stretch_ends_s = 0.0
        self.touch = np.zeros(2)
        self.moved = np.zeros(3)

    def walk(self, percept_keys: list[str]) -> list[Walk]:
        """Walks until the goal or the time limit, and returns that as each percept showed it."""
        bearings_deg = column_bearings_deg(self.practice.width_deg)
        while abs(self.info["pitch_deg"] - self.practice.pitch_deg) > 0.5:
            self.carry_out(bearing_deg=0, pace=0, turn_deg=0)
        sights = []
        glances = []
        while "outcome" not in self.info:
            lesson = planner.lesson(self.env)
            free_m = self.env.survey(bearings_deg, 0.08, SIGHT_M).present_m
            sights.append(self.seen)
            glances.append((self.seen["goal"], self.touch, self.moved, free_m, *lesson))
            self.step(lesson)
        shared = [np.array(field, np.float32) for field in zip(*glances, strict=True)]
        return [Walk(np.array([seen[key] for seen in sights]), *shared) for key in percept_keys]

    def step(self, lesson: planner.Lesson) -> None:
        """Goes on until the next glance."""
        random = self.random
        if self.info["time_s"] >= self.stretch_ends_s:
            self.manner = random.choice(list(MANNERS), p=list(MANNERS.values()))
            self.stray_deg = self.info["heading_deg"] + random.normal(0, 40)
            self.stretch_ends_s = self.info["time_s"] + random.uniform(*STRETCH_S)
        bearing_deg = {
            "obeys": planner.WAYS_DEG[lesson.gains_m.argmax()],
            "heads_on": math.degrees(math.atan2(*self.seen["goal"])),
            "strays": self.stray_deg - self.info["heading_deg"],
        }[self.manner]
        bearing_deg = (bearing_deg + 180) % 360 - 180
        stands = self.manner == "obeys" and lesson.should_wait
        pace = 0 if stands else random.uniform(0.75, 1) * max(0.3, _pointing(bearing_deg)[1])
        # The head lags behind the way, and wanders about it as one that scans does.
        self.carry_out(bearing_deg, pace, turn_deg=0.5 * bearing_deg + random.normal(0, 5))

    def carry_out(self, bearing_deg: float, pace: float, turn_deg: float) -> None:
        """Walks one way while the head turns, and notes what that felt like."""
        glance_s = _native.GLANCE_S
        before = self.info
        turn = np.clip(turn_deg / (TURN_DEG_PER_S * glance_s), -1, 1)
        nod_deg = self.practice.pitch_deg - before["pitch_deg"]
        nod = np.clip(nod_deg / (NOD_DEG_PER_S * glance_s), -1, 1)
        step_s = 1 / self.env.metadata["render_fps"]
        walked_m = 0.0
        has_felt = False
        turned_deg = 0.0
        for _ in range(max(1, round(glance_s / step_s))):
            halfway_deg = turned_deg + turn * TURN_DEG_PER_S * step_s / 2
            right, forward = pace * _pointing(bearing_deg - halfway_deg)
            self.seen, _, _, _, self.info = self.env.step([forward, right, turn, nod])
            turned_deg += turn * TURN_DEG_PER_S * step_s
            is_touching = bool(self.seen["touch"][0])
            has_felt |= is_touching
            walked_m += 0 if is_touching else pace * self.speed_mps * step_s
            if "outcome" in self.info:
                break
        self.touch = has_felt * _pointing(bearing_deg - turned_deg)
        self.moved = np.append(walked_m * _pointing(bearing_deg), turned_deg)


def _pointing(bearing_deg: float) -> NDArray[np.float64]:
    """The sine and the cosine of a bearing."""
    return np.array([math.sin(math.radians(bearing_deg)), math.cos(math.radians(bearing_deg))])
