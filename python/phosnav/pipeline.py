"""From camera frames to percepts."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._documents import as_json, whole_number
from .conditions import ConditionLike, as_condition


class Stages:
    """What a pipeline made of one frame. For a batch, each array has the frames as a first axis.

    Attributes:
        percept: What the participant sees, in sRGB: (height, width) for phosphenes, and otherwise
            (height, width, 3).
        amplitudes: What drives each electrode, from 0 to 1, or None without an implant.
        pipeline_ms: How long the pipeline itself took over the frame, or over the whole batch.
    """

    def __init__(
        self,
        percept: NDArray[np.uint8],
        amplitudes: NDArray[np.float32] | None,
        shapes: _native.Shapes,
        pipeline_ms: float,
        is_batch: bool,
    ) -> None:
        self.percept: NDArray[np.uint8] = percept if is_batch else percept[0]
        self.amplitudes: NDArray[np.float32] | None = (
            amplitudes if is_batch or amplitudes is None else amplitudes[0]
        )
        self.pipeline_ms = pipeline_ms
        self._shapes = shapes
        self._is_batch = is_batch

    @cached_property
    def shapes(self) -> NDArray[np.uint8] | None:
        """The simplified image of the crop, grey or RGB, or None if no camera is used."""
        shapes = self._shapes.array()
        return shapes if self._is_batch or shapes is None else shapes[0]

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("percept", "amplitudes", "shapes", "pipeline_ms")
        }


class Pipeline:
    """A condition, ready to run. It does just what it does in a trial.

    Frames follow each other at the condition's `update_rate_hz`. Fading, tracking, filters and the
    flash limiter remember earlier ones, so call `reset` between unrelated pictures.

    Args:
        condition: A name, a path, a dict or a `Condition`.
        photographs: Whether the frames are real pictures, to be treated as `phosnav render` treats
            them: all of each is the crop, and the networks of `phosnav networks` find any objects
            and depth that are needed. Otherwise each is the whole view of the condition's camera,
            and `smart` and `guided` use a network that knows only phosnav's rendered places.
        participant: The id that fixes the faults of the implant.
        seed: The seed of a sensor's noise.
        settings: The keys of a study's `settings`, such as `eye`, `window_deg` and `eye_height_m`.
            `flash_limiter` is off unless it is set here; set it if people will watch the percepts.
        allow_python: Whether Python files that the condition names may run.

    Raises:
        PermissionError: The condition names Python, which has not been allowed.
    """

    def __init__(
        self,
        condition: ConditionLike,
        *,
        photographs: bool = False,
        participant: str = "anonymous",
        seed: int = 0,
        settings: Mapping[str, Any] | None = None,
        allow_python: bool = False,
    ) -> None:
        self.condition = as_condition(condition, allow_python)
        self._native = _native.Pipeline(
            self.condition._native,
            as_json({"flash_limiter": False, **(settings or {})}),
            participant,
            whole_number("seed", seed),
            photographs,
        )

    @property
    def electrodes(self) -> list[str]:
        """The electrodes' names, in the order of the amplitudes."""
        return self._native.electrodes

    @property
    def positions_um(self) -> NDArray[np.float32]:
        """The electrodes' places on the retina: x is seen to the right, and y downward."""
        return np.array(self._native.positions_um, np.float32).reshape(-1, 2)

    def step(
        self,
        rgb: ArrayLike,
        depth_m: ArrayLike | None = None,
        *,
        pose: ArrayLike | None = None,
        gaze_deg: ArrayLike | None = None,
        goal_bearing_deg: ArrayLike | None = None,
    ) -> Stages:
        """Takes one frame through the pipeline, or a batch of frames that follow each other.

        For a batch, every argument has the frames as a first axis.

        Args:
            rgb: uint8 of (height, width, 3).
            depth_m: Floats of (height, width): metres along the camera's axis. 0, NaN and
                infinity all mean that nothing was measured.
            pose: The camera's x_m, y_m, z_m, heading_deg, pitch_deg and roll_deg, for `guided`.
            gaze_deg: To the right and upward, for a condition whose gaze is "live".
            goal_bearing_deg: The goal, clockwise from the camera's heading.

        Raises:
            TypeError: An array has the wrong type.
            ValueError: An array has the wrong shape or range, or one that is needed is missing.
        """
        if isinstance(rgb, str):
            raise TypeError("rgb is text; expected an array, such as PIL.Image.open(path) gives")
        rgb = np.asarray(rgb)
        arrays = (rgb, _array(depth_m), _array(pose), _array(gaze_deg), _array(goal_bearing_deg))
        return Stages(*self._native.step(arrays), is_batch=rgb.ndim == 4)

    def stimulate(self, amplitudes: ArrayLike) -> NDArray[np.uint8]:
        """The percept of your own amplitudes, with the implant's thresholds, dropout and fading.

        Args:
            amplitudes: From 0 to 1, of (electrodes,) or (frames, electrodes).
        """
        amplitudes = np.asarray(amplitudes)
        percepts = self._native.stimulate(amplitudes)
        return percepts if amplitudes.ndim == 2 else percepts[0]

    def reset(self) -> None:
        """Forgets all earlier frames."""
        self._native.reset()


def _array(given: ArrayLike | None) -> NDArray[Any] | None:
    return None if given is None else np.asarray(given)
