"""What a participant makes of one percept. It knows nothing of how any condition draws things."""

from torch import Tensor, nn

from .planner import WAY_COUNT
from .practice import COLUMNS, PERCEPT_PX

# Each column of the window is read in this many steps of distance.
RANGES = 16
CHOICES = WAY_COUNT + 1


class Eye(nn.Module):
    """From a percept to where obstacles begin in each column, and to a hunch about each choice.

    The hunch is how a sign that is no picture of an obstacle, such as an arrow, can be learnt.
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
        self.hunches = nn.Linear(64, CHOICES)

    def forward(self, percept: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of an obstacle at each range, given none nearer, and those of the hunches."""
        columns = self.columns(self.picture(percept).flatten(1, 2))
        whole = self.whole(columns)
        onsets = self.local_onsets(columns) + self.whole_onsets(whole).view(-1, RANGES, COLUMNS)
        return onsets, self.hunches(whole)
