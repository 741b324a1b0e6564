"""PRIMA as the encoders are trained for it: its electrodes on a picture, and its percept."""

import torch
from torch import Tensor, nn

from phosnav import Phosphenes
from phosnav.torch import Percept

PULSE_WIDTHS = 14

POSITIONS_UM = torch.from_numpy(Phosphenes(size_px=2).positions_um)
LOW_UM, HIGH_UM = POSITIONS_UM.aminmax(dim=0)
# Where each electrode lies on a picture, from -1 at the first pixel's centre to 1 at the last's.
PLACES = (2 * (POSITIONS_UM - LOW_UM) / (HIGH_UM - LOW_UM) - 1)[None, None]


class Simulator(Percept):
    """Amplitudes to pictures of one channel, where all electrodes fully on is 1.

    The outermost samples lie on the outermost electrodes, as a picture's pixels do when it is
    encoded.
    """

    def __init__(self, width_px: int, height_px: int) -> None:
        super().__init__(Phosphenes(size_px=(height_px, width_px), margin=False))

    def forward(self, amplitudes: Tensor) -> Tensor:
        return super().forward(amplitudes)[:, None] / self.white


def deliverable(amplitudes: Tensor) -> Tensor:
    return (amplitudes.clamp(0, 1) * PULSE_WIDTHS).round() / PULSE_WIDTHS


def sampled(pictures: Tensor) -> Tensor:
    """Plain sampling: each electrode takes the brightness under it."""
    places = PLACES.to(pictures.device).expand(len(pictures), -1, -1, -1)
    return deliverable(nn.functional.grid_sample(pictures, places, align_corners=True).flatten(1))
