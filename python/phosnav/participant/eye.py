"""What a participant makes of one percept. It knows nothing of how any condition draws things."""

import torch
from torch import Tensor, nn

from .planner import WAY_COUNT
from .practice import COLUMNS, PERCEPT_PX

# Each column of the window is read in this many steps of distance.
RANGES = 16
# The goal cue is two numbers beside many of the percept's, and would otherwise be heeded late.
GOAL_SCALE = 4.0


class Eye(nn.Module):
    """From a percept to where obstacles begin in each column, and to a hunch about each choice.

    The hunch is how a sign that is no picture of an obstacle, such as an arrow, can be learnt.
    It takes the goal cue too, since an arrow says most where it differs from that.
    """

    def __init__(self) -> None:
        super().__init__()

        def layer(inputs: int, outputs: int, stride: tuple[int, int]) -> list[nn.Module]:
            size = (2 + stride[0], 2 + stride[1])
            convolution = nn.Conv2d(inputs, outputs, size, stride, 1, bias=False)
            return [convolution, nn.BatchNorm2d(outputs), nn.ReLU()]

        self.picture = nn.Sequential(
            *layer(3, 12, (2, 2)), *layer(12, 24, (2, 2)), *layer(24, 24, (2, 1))
        )
        self.columns = nn.Sequential(
            nn.Conv1d(24 * PERCEPT_PX // 8, 64, 1),
            nn.ReLU(),
            nn.Conv1d(64, 64, 5, padding=2),
            nn.ReLU(),
        )
        self.whole = nn.Sequential(
            nn.Flatten(), nn.Dropout(0.2), nn.Linear(64 * COLUMNS, 64), nn.ReLU()
        )
        self.local_onsets = nn.Conv1d(64, RANGES, 3, padding=1)
        self.whole_onsets = nn.Linear(64, RANGES * COLUMNS)
        self.hunches = nn.Sequential(nn.Linear(64 + 2, 96), nn.ReLU(), nn.Linear(96, WAY_COUNT + 1))

    def forward(self, percept: Tensor, goal: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of an obstacle at each range, given none nearer, and the hunches.

        Those are what the percept adds to each way's gain in metres, and then the logit of waiting.
        """
        columns = self.columns(self.picture(percept).flatten(1, 2))
        whole = self.whole(columns)
        onsets = self.local_onsets(columns) + self.whole_onsets(whole).view(-1, RANGES, COLUMNS)
        return onsets, self.hunches(torch.cat([whole, GOAL_SCALE * goal], 1))
