"""How a participant chooses its way."""

import torch
from torch import Tensor, nn

from .eye import Eye
from .memory import BERTHS_M, MAP_CELLS, MAPS, STRETCHES_M, Detours, Lanes, Memory, way_directions
from .planner import WAY_COUNT
from .practice import PERCEPT_PX


class Chooser(nn.Module):
    """Rates every way by one rule, from its lane and those beside it, the goal and the hunch."""

    ways: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("ways", way_directions())
        self.rating = nn.Sequential(
            nn.Conv1d(MAPS * len(BERTHS_M) * len(STRETCHES_M) + 4, 32, 1),
            nn.ReLU(),
            nn.Conv1d(32, 32, 3, padding=1, padding_mode="circular"),
            nn.ReLU(),
            nn.Conv1d(32, 1, 1),
        )
        self.standing = nn.Linear(1, 1)

    def forward(self, lanes: Tensor, goal: Tensor, hunches: Tensor) -> Tensor:
        """The logits of the choices."""
        hunches = hunches.log_softmax(1)
        from_goal = _chord(goal @ self.ways)
        from_head = _chord(self.ways[1]).expand_as(from_goal)
        has_goal = goal.square().sum(1, keepdim=True)
        has_goal = has_goal.expand_as(from_goal)
        # The factors give each feature about the range of a lane's.
        others = torch.stack(
            [3 * from_goal * has_goal, 3 * from_head, hunches[:, :-1] / 3, has_goal], 1
        )
        ways = self.rating(torch.cat([lanes.flatten(1, 3), others], 1))[:, 0].log_softmax(1)
        return torch.cat([ways, self.standing(hunches[:, -1:])], 1)


def _chord(cosines: Tensor) -> Tensor:
    """A distance between two directions that, unlike their cosine, tells small angles apart."""
    return (2 - 2 * cosines).clamp(min=0).sqrt()


class Participant(nn.Module):
    """The whole of one glance, as phosnav runs it from ONNX."""

    INPUTS = ("percept", "goal", "touch", "moved", "state")
    # phosnav draws each choice by its logit. The lessons are broad, so these are sharpened.
    DECISIVENESS = 8.0
    # The planner never gets lost, so no lesson says to give up a way that has hurt, or to go
    # back. These two weights do: for what was felt in a lane, and for each metre of a detour.
    WARINESS = 0.7
    FORESIGHT = 2.5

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
        onsets, hunches = self.eye(percept)
        maps = self.memory(state.view(1, MAPS, MAP_CELLS, MAP_CELLS), onsets, touch, moved)
        lanes = self.lanes(maps)
        ways, standing = self.chooser(lanes, goal, hunches).split([WAY_COUNT, 1], 1)
        _, felt = lanes.unbind(1)
        # In the narrow berth, over the two nearest stretches.
        ways = ways - self.WARINESS * felt[:, 0, :2].sum(1)
        ways = ways - self.FORESIGHT * self.detours(maps, goal)
        # Standing is weighed against walking at all, and not against the best of many good ways.
        logits = torch.cat([ways - ways.amax(1, keepdim=True), standing], 1)
        return self.DECISIVENESS * logits, maps.flatten(1)

    @staticmethod
    def examples() -> tuple[Tensor, ...]:
        """Inputs of the right shapes."""
        shapes = [(3, PERCEPT_PX, PERCEPT_PX), (2,), (2,), (3,), (MAPS * MAP_CELLS**2,)]
        return tuple(torch.zeros(1, *shape) for shape in shapes)
