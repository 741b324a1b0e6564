"""From amplitudes to brightness."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._documents import PathLike, as_json, whole_number


class Phosphenes:
    """A spatial model of one implant, as in `phosnav percept`. Call it with amplitudes.

    It has no thresholds, levels or time; `Pipeline.stimulate` has those.

    Args:
        implant: A device such as "prima" or "argus2", a grid such as "32x32", or the path of a CSV
            of electrode,x_um,y_um. Electrodes that only return the current are left out.
        model: A condition's `prosthesis.model`, such as "scoreboard" or
            `{"axon_map": {"lambda_um": 800}}`.
        eye: The implanted eye.
        rho_um: The standard deviation of a phosphene. By default half the pitch.
        position_um: The implant's place on the retina: x is seen to the right, and y downward.
        rotation_deg: The implant's turn, clockwise as the wearer sees it.
        size_px: A side, or a height and a width. The picture then covers the implant, as in a
            trial. Without it, the picture is a grid over the visual field, as in pulse2percept.
        margin: With `size_px`, whether the picture reaches half a pitch beyond the electrodes.
            Otherwise its outermost pixels lie on them, as those of a picture that is sampled do.
        x_range_deg: The visual field from left to right. By default around the implant.
        y_range_deg: The visual field from bottom to top. By default around the implant.
        step_deg: The distance between samples of the visual field.
        retinotopy: The map from the visual field to the retina: "watson" or "curcio".
    """

    def __init__(
        self,
        implant: PathLike = "prima",
        model: str | Mapping[str, Any] = "scoreboard",
        *,
        eye: str = "right",
        rho_um: float | None = None,
        position_um: Sequence[float] = (0.0, 0.0),
        rotation_deg: float = 0.0,
        size_px: int | tuple[int, int] | None = None,
        margin: bool = True,
        x_range_deg: Sequence[float] | None = None,
        y_range_deg: Sequence[float] | None = None,
        step_deg: float = 0.05,
        retinotopy: str = "watson",
    ) -> None:
        sides_px = None
        if size_px is not None:
            sides = size_px if isinstance(size_px, tuple | list) else (size_px, size_px)
            sides_px = [whole_number("size_px", side, most=2**31) for side in sides]
        self._arguments = {
            "implant": os.fspath(implant),
            "model": model,
            "eye": eye,
            "rho_um": rho_um,
            "position_um": position_um,
            "rotation_deg": rotation_deg,
            "size_px": sides_px,
            "margin": margin,
            "x_range_deg": x_range_deg,
            "y_range_deg": y_range_deg,
            "step_deg": step_deg,
            "retinotopy": retinotopy,
        }
        self.__setstate__(self._arguments)

    @property
    def electrodes(self) -> list[str]:
        """The electrodes' names, in the order of the amplitudes."""
        return self._native.electrodes

    @property
    def positions_um(self) -> NDArray[np.float32]:
        """The electrodes' places on the retina, as rows of x and y."""
        return np.array(self._native.positions_um, np.float32)

    @property
    def shape(self) -> tuple[int, int]:
        """The height and the width of a picture. Its first row is the top of the visual field."""
        return self._native.shape

    @property
    def white(self) -> float:
        """The brightness that a trial shows as white: the brightest electrode's, with all at 1."""
        return self._native.white

    def __call__(self, amplitudes: ArrayLike) -> NDArray[np.float32]:
        """The brightness, in the amplitudes' units: (..., electrodes) to (..., height, width)."""
        return self._native.brightness(np.asarray(amplitudes))

    def __getstate__(self) -> dict[str, Any]:
        return self._arguments

    def __setstate__(self, arguments: dict[str, Any]) -> None:
        self._arguments = arguments
        self._native = _native.Phosphenes(as_json(arguments))
