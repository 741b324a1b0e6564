"""How a participant chooses its way."""

import math

import torch
from torch import Tensor, nn

from .boldness import KEPT_VALUES, boldness_m
from .eye import Eye
from .memory import BERTHS_M, MAP_CELLS, MAPS, STRETCHES_M, Detours, Lanes, Memory, way_directions
from .planner import REACH_M, WAY_COUNT
from .practice import PERCEPT_PX

# The state has the maps, and then what boldness keeps.
STATE_PARTS = [MAPS * MAP_CELLS**2, KEPT_VALUES]


class Chooser(nn.Module):
    """Rates every way by one rule, from its lane and those beside it, the goal and the hunch."""

    ways: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("ways", way_directions())
        features = 2 * len(BERTHS_M) * len(STRETCHES_M) + 5
        self.plainly = nn.Conv1d(features, 1, 1)
        self.subtly = nn.Sequential(
            nn.Conv1d(features, 32, 1),
            nn.ReLU(),
            nn.Conv1d(32, 32, 3, padding=1, padding_mode="circular"),
            nn.ReLU(),
            nn.Conv1d(32, 1, 1),
        )
        self.waiting = nn.Linear(1, 1)

    def forward(
        self, lanes: Tensor, detours_m: Tensor, goal: Tensor, hunches: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The gain that it expects of each way in metres, and the logit that it should wait."""
        hunches_m, waiting = torch.split(hunches, [WAY_COUNT, 1], 1)
        toward_goal = goal @ self.ways
        toward_head = self.ways[1].expand_as(toward_goal)
        has_goal = goal.square().sum(1, keepdim=True).expand_as(toward_goal)
        detours_m = (detours_m - detours_m.amin(1, keepdim=True)).clamp(max=REACH_M)
        others = torch.stack(
            [REACH_M * toward_goal, toward_head, has_goal, hunches_m, detours_m], 1
        )
        # What was seen and felt. Someone who is led never lingers for being lost.
        features = torch.cat([lanes[:, :2].flatten(1, 3), others], 1)
        return (self.plainly(features) + self.subtly(features))[:, 0], self.waiting(waiting)


def _chord(cosines: Tensor) -> Tensor:
    """A distance between two directions that, unlike their cosine, tells small angles apart."""
    return (2 - 2 * cosines).clamp(min=0).sqrt()


class Participant(nn.Module):
    """The whole of one glance, as phosnav runs it from ONNX."""

    INPUTS = ("percept", "goal", "touch", "moved", "state")
    # phosnav draws each choice by its logit. Ways whose gains differ by this are e times apart.
    INDIFFERENCE_M = 0.02
    # Turning takes time, which the planner does not count. This is its cost for 60 degrees.
    TURNING_M = 0.25
    # The planner never gets lost, so no lesson says to give up a way that has hurt, to go back, or
    # to try elsewhere. These weights do: for what was felt in a lane, for each metre of a detour,
    # and for having lingered in a lane.
    WARINESS_M = 0.3
    FORESIGHT = 0.4
    BOREDOM_M = 0.15
    # So many of a lane's stretches count for those.
    FELT_STRETCHES = 2
    LINGERED_STRETCHES = 3
    # It waits if that is this likely to be right, since a collision costs more than a moment.
    CAUTION = 0.15
    # Having lingered lowers the logit of waiting by this weight, so that it never waits for ever.
    IMPATIENCE = 0.7
    # This sharpens the choice between waiting and walking.
    DECISIVENESS = 8.0

    def __init__(self, eye: Eye, memory: Memory, chooser: Chooser) -> None:
        super().__init__()
        self.eye = eye
        self.memory = memory
        self.lanes = Lanes()
        self.detours = Detours()
        self.chooser = chooser

    def forward(
        self, percept: Tensor, goal: Tensor, touch: Tensor, moved: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The logits of the choices, and the next state."""
        onsets, hunches = self.eye(percept, goal)
        maps, kept = torch.split(state, STATE_PARTS, 1)
        maps = self.memory(maps.view(1, MAPS, MAP_CELLS, MAP_CELLS), onsets, touch, moved)
        lanes = self.lanes(maps)
        detours_m = self.detours(maps, goal)
        gains_m, waiting = self.chooser(lanes, detours_m, goal, hunches)
        # Each of these has the narrower berth's stretches, the nearest first, and then the ways.
        _, felt, lingered = lanes[:, :, 0].unbind(1)
        gains_m = gains_m - self.WARINESS_M * felt[:, : self.FELT_STRETCHES].sum(1)
        gains_m = gains_m - self.BOREDOM_M * lingered[:, : self.LINGERED_STRETCHES].sum(1)
        gains_m = gains_m - self.FORESIGHT * detours_m
        gains_m = gains_m - self.TURNING_M * _chord(self.chooser.ways[1])
        pull_m, kept = boldness_m(goal, moved, maps.unbind(1)[2], kept)
        gains_m = gains_m + pull_m * (goal @ self.chooser.ways)
        # Standing is weighed against walking at all, and not against the best of many good ways.
        ways = (gains_m / self.INDIFFERENCE_M).log_softmax(1)
        lingered_just_ahead = lingered[:, 0, :1]
        waiting = waiting - self.IMPATIENCE * lingered_just_ahead
        standing = self.DECISIVENESS * (waiting - math.log(self.CAUTION / (1 - self.CAUTION)))
        return torch.cat([ways, standing], 1), torch.cat([maps.flatten(1), kept], 1)

    @staticmethod
    def examples() -> tuple[Tensor, ...]:
        """Inputs of the right shapes."""
        shapes = [(3, PERCEPT_PX, PERCEPT_PX), (2,), (2,), (3,), (sum(STATE_PARTS),)]
        return tuple(torch.zeros(1, *shape) for shape in shapes)
