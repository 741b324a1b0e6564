"""PRIMA under the scoreboard model, differentiably. A test holds it to phosnav's own.

Run with a table from `phosnav encode`, it prints the first frame's percept as JSON.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

RHO_UM = 50.0
PITCH_UM = 100.0
PULSE_WIDTHS = 14
WINDOW_PX = 256


def read_numbers(path: Path) -> Tensor:
    """A table without its header and its first column."""
    cells = np.loadtxt(path, dtype=str, delimiter=",", skiprows=1, ndmin=2)
    return torch.from_numpy(cells[:, 1:].astype(np.float32))


POSITIONS_UM = read_numbers(Path(__file__).parents[1] / "prima.csv")
LOW_UM, HIGH_UM = POSITIONS_UM.aminmax(dim=0)
# Where each electrode lies on a picture, from -1 at the first pixel's centre to 1 at the last's.
PLACES = (2 * (POSITIONS_UM - LOW_UM) / (HIGH_UM - LOW_UM) - 1)[None, None]


def phosphenes(points_um: Tensor) -> Tensor:
    offsets_um = POSITIONS_UM[:, None] - points_um[None]
    weights = torch.exp(-offsets_um.square().sum(2) / (2 * RHO_UM**2))
    # Subnormal numbers would slow every product with them.
    return weights * (weights > 1e-8)


class Simulator(nn.Module):
    """Amplitudes to brightness, where all electrodes fully on is 1.

    The outermost samples lie on the outermost electrodes, as a picture's pixels do when it is
    encoded, or else `margin_um` beyond them.
    """

    weights: Tensor

    def __init__(self, width_px: int, height_px: int, margin_um: Tensor | float = 0.0) -> None:
        super().__init__()
        self.shape = (1, height_px, width_px)
        low_um, high_um = LOW_UM - margin_um, HIGH_UM + margin_um
        x_um = torch.linspace(low_um[0], high_um[0], width_px)
        y_um = torch.linspace(low_um[1], high_um[1], height_px)
        white = phosphenes(POSITIONS_UM).sum(0).max()
        points_um = torch.cartesian_prod(y_um, x_um).flip(1)
        self.register_buffer("weights", phosphenes(points_um) / white)

    def forward(self, amplitudes: Tensor) -> Tensor:
        return (amplitudes @ self.weights).view(-1, *self.shape)


def deliverable(amplitudes: Tensor) -> Tensor:
    return (amplitudes.clamp(0, 1) * PULSE_WIDTHS).round() / PULSE_WIDTHS


def sampled(pictures: Tensor) -> Tensor:
    """Plain sampling: each electrode takes the brightness under it."""
    places = PLACES.to(pictures.device).expand(len(pictures), -1, -1, -1)
    return deliverable(nn.functional.grid_sample(pictures, places, align_corners=True).flatten(1))


def main() -> None:
    # The window reaches half a pitch past the electrodes, and is sampled at its pixels' centres.
    margin_um = PITCH_UM / 2 - (HIGH_UM - LOW_UM + PITCH_UM) / WINDOW_PX / 2
    percept = Simulator(WINDOW_PX, WINDOW_PX, margin_um)(read_numbers(Path(sys.argv[1]))[:1])
    print(json.dumps(percept.flatten().tolist()))


if __name__ == "__main__":
    main()
