"""The stimulus encoder: a picture to PRIMA's 378 amplitudes."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from .common import export
from .pictures import HEIGHT_PX, WIDTH_PX
from .prima import PLACES

INPUT_PX = 64


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(channels, channels, 3, padding=1, bias=False)
        self.second = nn.Conv2d(channels, channels, 3, padding=1, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.second(self.first(features).relu())
        return (features + change).relu()


def clamped(drive: Tensor) -> Tensor:
    """From 0 to 1. Outside that range, only a gradient that leads back into it is passed on."""
    amplitudes = drive.clamp(0, 1)
    if not drive.requires_grad:
        return amplitudes
    excess = (drive - amplitudes).detach()
    drive.register_hook(lambda slope: slope * (slope * excess >= 0))  # type: ignore[no-untyped-call]
    return drive - excess


class Encoder(nn.Module):
    """It has no biases, so black gives exactly black, and a darker picture weaker amplitudes.

    Each electrode weighs the features under it in its own way, since those at the chip's rim have
    fewer neighbours.
    """

    places: Tensor

    def __init__(self, inputs: int, channels: int, is_binary: bool = False) -> None:
        super().__init__()
        self.inputs, self.is_binary = inputs, is_binary
        self.body = nn.Sequential(
            nn.Conv2d(inputs, channels, 4, 2, 1, bias=False),
            nn.ReLU(),
            Residual(channels),
            Residual(channels),
        )
        self.shared = nn.Parameter(torch.full((channels, 1), 2 / channels))
        self.own = nn.Parameter(torch.zeros(channels, PLACES.shape[2]))
        # From the crop's outermost pixel centres to its edges, which every smaller grid shares.
        self.register_buffer("places", PLACES * (1 - 1 / torch.tensor([WIDTH_PX, HEIGHT_PX])))

    def forward(self, picture: Tensor) -> Tensor:
        places = self.places.expand(picture.shape[0], -1, -1, -1)
        under = functional.grid_sample(self.body(picture), places, "bilinear", "border", False)
        drive = (under[:, :, 0] * (self.shared + self.own)).sum(1)
        if not self.is_binary:
            return clamped(drive)
        amplitudes = (drive > 0.5).float()
        # A step passes no gradient, so a sigmoid's stands in.
        soft = torch.sigmoid(4 * (drive - 0.5))
        return soft + (amplitudes - soft).detach() if self.training else amplitudes

    def save(self, path: Path) -> None:
        export(self, (1, self.inputs, INPUT_PX, INPUT_PX), path, "picture", ["amplitudes"])


def shrunk(pictures: Tensor) -> Tensor:
    """Pictures at the encoder's size, filtered as phosnav filters them."""
    return functional.interpolate(pictures, INPUT_PX, mode="bilinear", antialias=True)
