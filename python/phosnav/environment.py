"""`phosnav/Walk-v0`: a Gymnasium environment in which your program is the participant."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple, TypeAlias

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._documents import PathLike, as_json, whole_number
from ._runtime import drawing_on_one_thread
from .conditions import Condition, ConditionLike, as_condition
from .scenarios import Scenario, ScenarioLike

Arrays: TypeAlias = dict[str, NDArray[Any]]
Info: TypeAlias = dict[str, Any]
Reward: TypeAlias = Callable[[Info, Info], float]

# Up to this side, a software renderer's helper threads cost more than they save.
SMALL_CAMERA_PX = 128
# The seeds that are drawn fit a signed 32-bit number, so that any program can read them.
SEED_LIMIT = 2**31
RENDER_MODES = ["rgb_array"]


class Survey(NamedTuple):
    """For each way, what a walker would truly find. No distance is more than the survey's reach."""

    fixed_m: NDArray[np.float64]
    """The distance to the first thing that stays in its place, and would stop or trip a walker."""
    present_m: NDArray[np.float64]
    """That distance, counting the traffic too, as it stands now."""
    traffic_m: NDArray[np.float64]
    """The distance at which a walker at the top speed would meet traffic."""
    gained_m: NDArray[np.float64]
    """How much nearer the end of `fixed_m` is to the goal, if the optimal path is joined 3 m on."""


class _Worlds:
    """What one environment and a vector of them share. `WalkEnv` describes the arguments."""

    def __init__(
        self,
        count: int,
        *,
        scenario: ScenarioLike | None = None,
        condition: ConditionLike = "direct",
        other_conditions: Sequence[ConditionLike] = (),
        observation_px: int = 64,
        layout: str | None = None,
        traffic: bool = False,
        observe: Sequence[str] = (),
        reward: Reward | None = None,
        settings: Mapping[str, Any] | None = None,
        record: PathLike | None = None,
        participant: str = "agent",
        allow_python: bool = False,
        render_mode: str | None = None,
        **unknown: object,
    ) -> None:
        if unknown:
            raise TypeError(
                f"the environment takes no {next(iter(unknown))}; a study's settings, such as "
                'time_limit_s, go under settings={"time_limit_s": 60}'
            )
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode is {render_mode!r}; expected one of {RENDER_MODES}")
        if layout is None and traffic:
            raise ValueError("traffic is for a layout; a scenario has its own")
        if layout is not None and scenario is not None:
            raise ValueError("give a scenario or a layout, not both")
        if reward is not None and not callable(reward):
            raise TypeError("reward must be a function of the info before and after a step")
        if layout is None and not isinstance(scenario, Scenario):
            scenario = Scenario("street_a" if scenario is None else scenario)
        condition = as_condition(condition, allow_python)
        if not isinstance(other_conditions, list | tuple):
            raise TypeError("other_conditions must be a list of conditions")
        others = [as_condition(other, allow_python) for other in other_conditions]
        if record is not None:
            condition._require_sources()
        observe = [observe] if isinstance(observe, str) else list(observe)
        side_px = whole_number("observation_px", observation_px, most=2**31)
        keys = condition.to_dict()
        is_small = count > 1 or keys["camera"]["size_px"] <= SMALL_CAMERA_PX
        arguments = {
            "count": count,
            "scenario": scenario._native if isinstance(scenario, Scenario) else None,
            "layout": layout or "",
            "has_traffic": bool(traffic),
            "condition": condition._native,
            "other_conditions": [other._native for other in others],
            "settings_json": as_json(settings or {}),
            "participant": participant,
            "observation_px": side_px,
            "extras": observe,
            "record": record,
        }
        with drawing_on_one_thread() if is_small else nullcontext():
            self.native = _native.Worlds(arguments)
        self.count = count
        self.reward = reward
        self.render_mode = render_mode
        self.rate_hz: float = keys["update_rate_hz"]
        self.action_space = spaces.Box(-1, 1, (4,), np.float32)
        parts = _parts(side_px, condition, len(self.native.electrodes))
        observed = {key: parts[key]() for key in self.native.observed}
        for number, other in enumerate(others, 1):
            observed[f"percept_{number}"] = _percept_space(side_px, other)
        self.observation_space: spaces.Space[Any] = spaces.Dict(observed)
        self.percepts: NDArray[np.uint8] | None = None
        self.infos: list[Info] = []

    def step(
        self, actions: NDArray[Any], seeds: Sequence[int | None]
    ) -> tuple[Arrays, NDArray[np.float64]]:
        """Resets the worlds that have a seed and steps the others. `infos` then has each one's."""
        observations, rewards, infos, endings = self.native.step(actions, seeds)
        for info, measures_json in zip(infos, endings, strict=True):
            if measures_json:
                info.update(json.loads(measures_json))
        before, self.infos = self.infos, infos
        self.percepts = observations["percept"]
        if self.reward:
            for index, seed in enumerate(seeds):
                if seed is None:
                    rewards[index] = float(self.reward(before[index], infos[index]))
        return observations, rewards

    def reset(self, seeds: Sequence[int], options: Mapping[str, Any] | None) -> Arrays:
        """Begins an episode in every world."""
        if options:
            raise ValueError(f"reset takes no options, and was given {list(options)}")
        checked = [whole_number("seed", seed) for seed in seeds]
        return self.step(np.zeros((self.count, 4)), checked)[0]

    def pictures(self) -> NDArray[np.uint8]:
        """The last percepts in RGB."""
        if self.percepts is None:
            raise RuntimeError("nothing has been seen yet; call reset() first")
        return np.broadcast_to(self.percepts, (*self.percepts.shape[:3], 3)).copy()


def _percept_space(side_px: int, condition: Condition) -> spaces.Box:
    channels = 3 if condition._native.may_show_colour else 1
    return spaces.Box(0, 255, (side_px, side_px, channels), np.uint8)


def _parts(
    side_px: int, condition: Condition, electrodes: int
) -> dict[str, Callable[[], spaces.Space[Any]]]:
    """For each part that an observation can have, what makes its space."""
    return {
        "percept": lambda: _percept_space(side_px, condition),
        "goal": lambda: spaces.Box(-1, 1, (2,), np.float32),
        "camera": lambda: spaces.Box(0, 255, (side_px, side_px, 3), np.uint8),
        "depth_m": lambda: spaces.Box(0, _native.FAR_M, (side_px, side_px), np.float32),
        "amplitudes": lambda: spaces.Box(0, 1, (electrodes,), np.float32),
        "touch": lambda: spaces.MultiBinary(1),
    }


class WalkEnv(gymnasium.Env[Arrays, ArrayLike]):
    """A walk in which each step lasts from one percept to the next.

    An action is four numbers from -1 to 1: walking forward, stepping to the right, turning the head
    clockwise and raising it. An observation is a dict with `percept` and `goal`, the sine and the
    cosine of the goal's bearing. The reward is 1 for each metre gained toward the goal, -1 for each
    collision, trip or fall, and 5 for arriving. Arriving terminates an episode, and the time limit
    truncates it. `info` has the walk so far, and at the end every measure of a trial.

    Keyword Args:
        scenario: A name, a path, a dict or a `Scenario`. By default "street_a".
        condition: A name, a path, a dict or a `Condition`. By default "direct".
        other_conditions: More of those, whose percepts of the same frames are observed too, as
            `percept_1` and so on. Each must have that one's camera size, field, rate and delay.
        observation_px: The side of each picture in an observation. By default 64.
        layout: In place of a scenario, the kind of place that is generated anew at each reset.
        traffic: Whether people and cars move in the generated places.
        observe: What to observe too: any of "camera", "depth_m", "amplitudes" and "touch".
        reward: Your own reward, as a function of the `info` before a step and that after it.
        settings: The keys of a study's `settings`, such as `time_limit_s` and `speed_mps`.
        record: A folder of results, to which each episode is added as a simulated trial.
        participant: The id in those results, which also fixes the faults of the implant.
        allow_python: Whether Python files that the condition names may run.
        render_mode: "rgb_array" makes `render` return the percept.
    """

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 30}  # noqa: RUF012

    def __init__(self, **arguments: Any) -> None:  # noqa: ANN401
        self._worlds = _Worlds(1, **arguments)
        self.action_space = self._worlds.action_space
        self.observation_space = self._worlds.observation_space
        self.render_mode = self._worlds.render_mode
        self.metadata = {**self.metadata, "render_fps": self._worlds.rate_hz}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, Info]:
        """Begins an episode, whose seed is `seed` or else is drawn from the last one given."""
        super().reset(seed=seed)
        if seed is None:
            seed = int(self.np_random.integers(SEED_LIMIT))
        return _first(self._worlds.reset([seed], options)), dict(self._worlds.infos[0])

    def step(self, action: ArrayLike) -> tuple[Arrays, float, bool, bool, Info]:
        """Does the action until the next percept arrives."""
        action = np.asarray(action)
        if action.shape != (4,):
            expected = "(4,): forward, right, turn and nod"
            raise ValueError(f"the action has the shape {action.shape}; expected {expected}")
        observations, rewards = self._worlds.step(action[None], [None])
        info = dict(self._worlds.infos[0])
        return _first(observations), float(rewards[0]), _arrived(info), _cut_short(info), info

    def survey(
        self,
        bearings_deg: ArrayLike,
        radius_m: float = 0.25,
        reach_m: float = 5.0,
        pace: float = 1.0,
    ) -> Survey:
        """What truly lies along some ways from the body. This is for teachers, not for agents.

        Args:
            bearings_deg: The ways, clockwise from the head.
            radius_m: The radius of the upright cylinder that is sent along each. A body has 0.25.
            reach_m: How far it is sent.
            pace: Its share of the top speed, which decides the traffic that it meets.
        """
        bearings = np.ravel(bearings_deg).tolist()
        return Survey(*self._worlds.native.survey(bearings, radius_m, reach_m, pace)[0].T)

    def render(self) -> NDArray[np.uint8] | None:
        """The percept in RGB, if `render_mode` is "rgb_array"."""
        return self._worlds.pictures()[0] if self.render_mode else None

    def close(self) -> None:
        """Ends a recorded episode that is still under way as aborted."""
        self._worlds.native.close()


class WalkVectorEnv(VectorEnv[Arrays, ArrayLike, NDArray[Any]]):
    """Many walks whose frames are drawn in one batch. It takes the arguments of `WalkEnv`.

    A world whose episode has ended is reset by the next step, which ignores its action. Each world
    goes just as a `WalkEnv` with the same seed would.
    """

    metadata: dict[str, Any] = {  # noqa: RUF012
        **WalkEnv.metadata,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(self, num_envs: int = 1, **arguments: Any) -> None:  # noqa: ANN401
        self.num_envs = whole_number("num_envs", num_envs)
        self._worlds = _Worlds(self.num_envs, **arguments)
        self.single_action_space = self._worlds.action_space
        self.single_observation_space = self._worlds.observation_space
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.render_mode = self._worlds.render_mode
        self.metadata = {**self.metadata, "render_fps": self._worlds.rate_hz}
        self._generators = [np.random.default_rng() for _ in range(num_envs)]

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Arrays, Info]:
        """Begins every episode. One seed gives the worlds that seed and those after it."""
        if seed is None:
            seed = [None] * self.num_envs
        elif not isinstance(seed, Sequence):
            super().reset(seed=whole_number("seed", seed))
            seed = range(seed, seed + self.num_envs)
        if len(seed) != self.num_envs:
            raise ValueError(f"there are {len(seed)} seeds; expected {self.num_envs}")
        seeds = []
        for index, given in enumerate(seed):
            if given is not None:
                self._generators[index] = np.random.default_rng(given)
            seeds.append(self._next_seed(index) if given is None else given)
        return self._worlds.reset(seeds, options), self._batched_info()

    def step(
        self, actions: ArrayLike
    ) -> tuple[Arrays, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], Info]:
        """Does one action in each world until its next percept arrives."""
        seeds: list[int | None] = [None] * self.num_envs
        for index, info in enumerate(self._worlds.infos):
            if "outcome" in info:
                seeds[index] = self._next_seed(index)
        observations, rewards = self._worlds.step(np.asarray(actions), seeds)
        terminated = np.array([_arrived(info) for info in self._worlds.infos])
        truncated = np.array([_cut_short(info) for info in self._worlds.infos])
        return observations, rewards, terminated, truncated, self._batched_info()

    def render(self) -> tuple[NDArray[np.uint8], ...] | None:
        """Each world's percept in RGB, if `render_mode` is "rgb_array"."""
        return tuple(self._worlds.pictures()) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:  # noqa: ANN401
        """Ends the recorded episodes that are still under way as aborted."""
        self._worlds.native.close()

    def _next_seed(self, index: int) -> int:
        return int(self._generators[index].integers(SEED_LIMIT))

    def _batched_info(self) -> Info:
        """An array for each key, and under `_key` whether each world has a value for it."""
        infos = self._worlds.infos
        batched: Info = {}
        for key in dict.fromkeys(key for info in infos for key in info):
            values = [info.get(key) for info in infos]
            is_known = [value is not None for value in values]
            if key in ("outcome", "folder"):
                batched[key] = np.array(values, object)
            else:
                batched[key] = np.array(values, None if all(is_known) else float)
            batched[f"_{key}"] = np.array(is_known)
        return batched


def _first(batch: Arrays) -> Arrays:
    return {key: arrays[0] for key, arrays in batch.items()}


def _arrived(info: Info) -> bool:
    return info.get("outcome") == "completed"


def _cut_short(info: Info) -> bool:
    return "outcome" in info and not _arrived(info)
