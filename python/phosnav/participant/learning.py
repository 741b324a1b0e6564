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
from .memory import MAP_CELLS, MAPS, Detours, Lanes, Memory, way_directions
from .planner import WAY_COUNT
from .practice import SIGHT_M, Walk

BATCH_GLANCES = 128
# How often the eye, and then the chooser, goes through its glances.
EYE_PASSES = 8
CHOOSER_PASSES = 20
# The eye is kept from one walk in so many, on which the chooser learns how far to trust it.
KEPT_BACK = 4
# The weight of the hunches' loss beside that of the obstacles.
HUNCH_WEIGHT = 0.4
# Beside a way straight ahead, one straight behind counts this much in the loss.
BEHIND_WEIGHT = 0.1
# Waiting is rare, so its loss counts this much beside that of the ways.
WAITING_WEIGHT = 7.5
# The planner's gains make a way into a wall no worse than a way back. So a way that is blocked at
# once costs this much more, which falls to nothing for one that is clear for `HARMLESS_M`.
COLLISION_M = 15.0
HARMLESS_M = 1.5
LARGE_LAYER_WEIGHTS = 5000
# The ways as they would be in a mirror.
MIRRORED_WAYS = [-way % WAY_COUNT for way in range(WAY_COUNT)]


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
        sights = [
            eye(_planes(_joined([walk], "percept")), _joined([walk], "goal")) for walk in kept_back
        ]
        onsets, hunches = zip(*sights, strict=True)
        recalled = [_recall(memory, *each) for each in zip(kept_back, onsets, strict=True)]
        lanes, detours_m = map(torch.cat, zip(*recalled, strict=True))
        errors_m = _expected_free_m(torch.cat(onsets)) - _joined(kept_back, "free_m")
    chooser = _learn_to_choose(kept_back, lanes, detours_m, torch.cat(hunches))
    return Schooled(Participant(eye, memory, chooser).eval(), float(errors_m.abs().mean()))


def as_onnx(participant: Participant) -> bytes:
    """The file that `--walker` runs."""
    # With 8 bits to each weight of the large layers, the file compresses to a third of its size.
    for weights in participant.parameters():
        if weights.numel() > LARGE_LAYER_WEIGHTS:
            step = 2 ** (weights.data.abs().max() / 127).log2().ceil()
            weights.data = (weights.data / step).round() * step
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


def _worths_m(walks: list[Walk]) -> Tensor:
    """What each way was worth at each glance."""
    imminence = (1 - _joined(walks, "clear_m") / HARMLESS_M).relu()
    return _joined(walks, "gains_m") - COLLISION_M * imminence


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


def _misjudgement(
    expected_m: Tensor, waiting: Tensor, gains_m: Tensor, should_wait: Tensor
) -> Tensor:
    """The loss of some judgements of the ways, and of whether to wait.

    Gains are learnt, and not the planner's choice. A sign is then heeded as soon as it spares
    enough collisions, even if the planner would mostly have gone another way.
    """
    weights = torch.lerp(torch.tensor(BEHIND_WEIGHT), torch.tensor(1.0), way_directions()[1].relu())
    weights = weights / weights.sum()
    errors_m = expected_m - gains_m
    # An error that all ways share changes no choice.
    errors_m = errors_m - (errors_m @ weights)[:, None]
    surprise = functional.binary_cross_entropy_with_logits(waiting[:, 0], should_wait)
    return (errors_m.square() @ weights).mean() + WAITING_WEIGHT * surprise


def _learn_to_see(walks: list[Walk]) -> Eye:
    percepts, free_m, goals, should_wait = (
        _joined(walks, field) for field in ("percept", "free_m", "goal", "should_wait")
    )
    all_gains_m = _worths_m(walks)
    eye = Eye()
    # The goal's pull on each way, so that the hunches need only say what the percept adds.
    pull = nn.Linear(2, WAY_COUNT)
    pull.weight.data = 2 * way_directions().T.clone()
    ranges = torch.arange(RANGES)[None, :, None]

    def loss(rows: Tensor) -> Tensor:
        percept, first_m, goal, gains_m = (
            percepts[rows],
            free_m[rows],
            goals[rows],
            all_gains_m[rows],
        )
        if torch.rand(()) < 0.5:
            percept = percept.flip(2)
            first_m = first_m.flip(1)
            goal = goal * torch.tensor([-1, 1])
            gains_m = gains_m[:, MIRRORED_WAYS]
        onsets, hunches = eye(_planes(percept), goal)
        first = (first_m * (RANGES / SIGHT_M) + 1e-3).floor()[:, None]
        # Nothing is known of what lies behind the first obstacle.
        surprises = functional.binary_cross_entropy_with_logits(
            onsets, (ranges == first).float(), weight=(ranges <= first).float(), reduction="none"
        )
        hunches_m, waiting = hunches.split([WAY_COUNT, 1], 1)
        choosing = _misjudgement(hunches_m + pull(goal), waiting, gains_m, should_wait[rows])
        return surprises.sum(1).mean() + HUNCH_WEIGHT * choosing

    _descend(nn.ModuleList([eye, pull]), loss, len(percepts), EYE_PASSES)
    return eye


def _expected_free_m(onsets: Tensor) -> Tensor:
    return functional.logsigmoid(-onsets).cumsum(1).exp().sum(1) * (SIGHT_M / RANGES)


def _recall(memory: Memory, walk: Walk, onsets: Tensor) -> tuple[Tensor, Tensor]:
    """The lanes and the detours at each glance of a walk."""
    touches, moves = torch.from_numpy(walk.touch), torch.from_numpy(walk.moved)
    maps = [torch.zeros(1, MAPS, MAP_CELLS, MAP_CELLS)]
    for glance in zip(onsets[:, None], touches[:, None], moves[:, None], strict=True):
        maps.append(memory(maps[-1], *glance))
    remembered = torch.cat(maps[1:])
    return Lanes()(remembered), Detours()(remembered, torch.from_numpy(walk.goal))


def _learn_to_choose(
    walks: list[Walk], lanes: Tensor, detours_m: Tensor, hunches: Tensor
) -> Chooser:
    goals, should_wait = (_joined(walks, field) for field in ("goal", "should_wait"))
    gains_m = _worths_m(walks)
    chooser = Chooser()
    # The eye's own judgement of waiting is where this starts.
    chooser.waiting.weight.data.fill_(1)
    chooser.waiting.bias.data.zero_()

    def loss(rows: Tensor) -> Tensor:
        expected_m, waiting = chooser(lanes[rows], detours_m[rows], goals[rows], hunches[rows])
        return _misjudgement(expected_m, waiting, gains_m[rows], should_wait[rows])

    _descend(chooser, loss, len(goals), CHOOSER_PASSES)
    return chooser
