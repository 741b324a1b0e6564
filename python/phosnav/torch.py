"""A percept that PyTorch can differentiate. It needs the extra `phosnav[torch]`."""

import torch
from torch import Tensor, nn

from .phosphenes import Phosphenes

# Up to this many weights, a dense product is the quicker one, and takes 128 MB.
MOST_DENSE_WEIGHTS = 2**25


class Percept(nn.Module):
    """A linear model of phosphenes as a module: (..., electrodes) to (..., height, width).

    It gives what `phosphenes` gives, from that model's own weights, on whichever device and in
    whichever precision the module is put. Unlike the model, it does not check the amplitudes'
    range, which would make a GPU wait.

    Args:
        phosphenes: Any implant under the scoreboard, under the smooth model without a tone curve,
            or under blobs with a `dim_size` of 1.

    Attributes:
        weights: Of (height * width, electrodes). Those of a large model are a sparse tensor.
        white: The brightness that a trial shows as white.

    Raises:
        ValueError: The model is not linear.
    """

    weights: Tensor

    def __init__(self, phosphenes: Phosphenes) -> None:
        super().__init__()
        self.shape = phosphenes.shape
        self.white = phosphenes.white
        self.is_clipped = phosphenes._native.is_clipped
        electrodes, samples, shares = map(torch.from_numpy, phosphenes._native.weights())
        size = (self.shape[0] * self.shape[1], len(phosphenes.electrodes))
        indices = torch.stack([samples, electrodes])
        weights = torch.sparse_coo_tensor(indices, shares, size, check_invariants=True)
        is_small = size[0] * size[1] <= MOST_DENSE_WEIGHTS
        weights = weights.to_dense() if is_small else weights.coalesce()
        self.register_buffer("weights", weights, persistent=False)

    def forward(self, amplitudes: Tensor) -> Tensor:
        """The brightness, in the amplitudes' units."""
        count = self.weights.shape[1]
        if amplitudes.shape[-1:] != (count,):
            found = tuple(amplitudes.shape)
            raise ValueError(f"amplitudes has the shape {found}; expected (..., {count})")
        frames = amplitudes.reshape(-1, count).to(self.weights.dtype)
        if self.weights.is_sparse:
            brightness: Tensor = torch.sparse.mm(self.weights, frames.T).T
        else:
            brightness = nn.functional.linear(frames, self.weights)
        if self.is_clipped:
            brightness = brightness.clamp(0, 1)
        return brightness.reshape(*amplitudes.shape[:-1], *self.shape)
