"""What the encoders learn from."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

# The bottom centre of a dataset's frame, which the default condition crops.
CROP = (69, 128, 187, 256)
WIDTH_PX, HEIGHT_PX = CROP[2] - CROP[0], CROP[3] - CROP[1]
MOST_SHAPES = 5


def read_pictures(folder: Path, crop: tuple[int, int, int, int] | None = None) -> Tensor:
    """A folder's PNG files in order, as [count, channels, height, width] in their own levels."""
    paths = sorted(folder.glob("*.png"))
    if not paths:
        raise SystemExit(f"{folder} has no PNG files")
    pictures = np.stack([np.atleast_3d(np.array(Image.open(path).crop(crop))) for path in paths])
    return torch.from_numpy(pictures).permute(0, 3, 1, 2)


def random_shapes(count: int) -> Tensor:
    """Overlapping rectangles and ellipses, from thin poles to walls. A quarter are grey."""
    size = (count, MOST_SHAPES, 1, 1)

    def reach(side_px: int) -> Tensor:
        """How far each pixel lies from each shape's centre, in half sizes of the shape."""
        half_px = side_px * torch.empty(size).uniform_(-3.7, -0.5).exp()
        offsets_px = torch.arange(side_px) - side_px * torch.rand(size)
        return (offsets_px / half_px).square()

    across, down = reach(WIDTH_PX), reach(HEIGHT_PX).mT
    # An ellipse is a rectangle whose rows narrow toward its ends.
    room = torch.where(torch.rand(size) < 0.4, 1 - down, (down < 1).float())
    is_grey = torch.rand(count, 1, 1, 1) < 0.25
    levels = torch.where(is_grey, torch.rand(size), 1.0) * (torch.rand(size) < 0.7)
    backdrop = is_grey * torch.rand(count, 1, 1, 1).square()
    return ((across < room) * levels).amax(1, keepdim=True).maximum(backdrop)
