"""From practice walks to a participant: first the eye learns, and then the choice."""

import dataclasses
import io
import warnings
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .choice import Chooser, Participant
from .eye import RANGES, Eye
from .memory import MAP_CELLS, MAPS, Lanes, Memory
from .planner import WAY_COUNT
from .practice import SIGHT_M, Walk

BATCH_GLANCES = 128
# How often the eye, and then the chooser, goes through its glances.
EYE_PASSES = 8
CHOOSER_PASSES = 30
# The eye is kept from one walk in so many, on which the chooser learns how far to trust it.
KEPT_BACK = 4
# The weight of the hunches' loss beside that of the obstacles.
HUNCH_WEIGHT = 0.3
# The choices as they would be in a mirror.
MIRRORED_CHOICES = [*(-way % WAY_COUNT for way in range(WAY_COUNT)), WAY_COUNT]


@dataclasses.dataclass
class Schooled:
    """A participant, and how well it did on the walks that its eye did not learn from."""

    participant: Participant
    # The mean error of the distance to each column's first obstacle.
    distance_error_m: float


def learn(walks: list[Walk], width_deg: float, seed: int) -> Schooled:
    """Trains a new participant."""
    torch.manual_seed(seed)
    kept_back = walks[::KEPT_BACK]
    eye = _learn_to_see([walk for index, walk in enumerate(walks) if index % KEPT_BACK])
    memory = Memory(width_deg)
    with torch.no_grad():
        sights = [eye(_planes(torch.from_numpy(walk.percept))) for walk in kept_back]
        onsets, hunches = zip(*sights, strict=True)
        lanes = [_recall(memory, *each) for each in zip(kept_back, onsets, strict=True)]
        errors_m = _expected_free_m(torch.cat(onsets)) - _joined(kept_back, "free_m")
    chooser = _learn_to_choose(kept_back, torch.cat(lanes), torch.cat(hunches))
    return Schooled(Participant(eye, memory, chooser).eval(), float(errors_m.abs().mean()))


def as_onnx(participant: Participant) -> bytes:
    """The file that `--walker` runs."""
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            participant,
            participant.examples(),
            file,  # type: ignore[arg-type]
            input_names=participant.INPUTS,
            output_names=["logits", "next_state"],
            opset_version=17,
            dynamo=False,
        )
    return file.getvalue()


def _joined(walks: list[Walk], field: str) -> Tensor:
    return torch.from_numpy(np.concatenate([getattr(walk, field) for walk in walks]))


def _planes(percepts: Tensor) -> Tensor:
    """Grey or RGB percepts as three planes from 0 to 1."""
    planes = percepts.permute(0, 3, 1, 2).expand(-1, 3, -1, -1)
    return planes.contiguous(memory_format=torch.channels_last) / 255


def _descend(network: nn.Module, loss: Callable[[Tensor], Tensor], count: int, passes: int) -> None:
    """Lowers a loss over batches of the indices below `count`."""
    orders = [torch.randperm(count) for _ in range(passes)]
    batches = [rows for order in orders for rows in torch.split(order, BATCH_GLANCES)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, len(batches))
    for rows in batches:
        optimiser.zero_grad()
        loss(rows).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    network.eval()


def _learn_to_see(walks: list[Walk]) -> Eye:
    percepts, free_m, goals, lessons = (
        _joined(walks, field) for field in ("percept", "free_m", "goal", "lesson")
    )
    eye = Eye()
    # The goal's pull on each choice, so that the hunches need only say what the percept adds.
    pull = nn.Sequential(nn.Linear(2, 32), nn.ReLU(), nn.Linear(32, WAY_COUNT + 1))
    ranges = torch.arange(RANGES)[None, :, None]

    def loss(rows: Tensor) -> Tensor:
        percept, first_m, goal, lesson = percepts[rows], free_m[rows], goals[rows], lessons[rows]
        if torch.rand(()) < 0.5:
            percept = percept.flip(2)
            first_m = first_m.flip(1)
            goal = goal * torch.tensor([-1, 1])
            lesson = lesson[:, MIRRORED_CHOICES]
        onsets, hunches = eye(_planes(percept))
        first = (first_m * (RANGES / SIGHT_M) + 1e-3).floor()[:, None]
        # Nothing is known of what lies behind the first obstacle.
        surprises = functional.binary_cross_entropy_with_logits(
            onsets, (ranges == first).float(), weight=(ranges <= first).float(), reduction="none"
        )
        choosing = functional.cross_entropy(hunches + pull(goal), lesson)
        return surprises.sum(1).mean() + HUNCH_WEIGHT * choosing

    _descend(nn.ModuleList([eye, pull]), loss, len(percepts), EYE_PASSES)
    return eye


def _expected_free_m(onsets: Tensor) -> Tensor:
    return functional.logsigmoid(-onsets).cumsum(1).exp().sum(1) * (SIGHT_M / RANGES)


def _recall(memory: Memory, walk: Walk, onsets: Tensor) -> Tensor:
    """The lanes at each glance of a walk."""
    touches, moves = torch.from_numpy(walk.touch), torch.from_numpy(walk.moved)
    maps = [torch.zeros(1, MAPS, MAP_CELLS, MAP_CELLS)]
    for glance in zip(onsets[:, None], touches[:, None], moves[:, None], strict=True):
        maps.append(memory(maps[-1], *glance))
    lanes: Tensor = Lanes()(torch.cat(maps[1:]))
    return lanes


def _learn_to_choose(walks: list[Walk], lanes: Tensor, hunches: Tensor) -> Chooser:
    goals, lessons = _joined(walks, "goal"), _joined(walks, "lesson")
    chooser = Chooser()

    def loss(rows: Tensor) -> Tensor:
        logits = chooser(lanes[rows], goals[rows], hunches[rows])
        return functional.cross_entropy(logits, lessons[rows])

    _descend(chooser, loss, len(goals), CHOOSER_PASSES)
    return chooser
