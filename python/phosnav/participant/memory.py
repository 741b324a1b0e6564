"""What a participant remembers, and what that says of each way. Nothing here is learned."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from .planner import WAY_COUNT, WAYS_DEG
from .practice import SIGHT_M

# The memory is a map around the head, with the rows running forward.
MAP_CELLS = 56
CELL_M = 0.15
BEHIND_M = 3.0
# What is seen replaces this share of what was remembered there.
TRUST = 0.35
# There are maps of what was seen, of what was felt, and of where the walker has lingered. This
# share of each outlasts a glance.
LASTING = (0.97, 0.997, 0.997)
MAPS = len(LASTING)
# Each glance adds this much to the third map, with this spread about the body.
LINGERING = 0.02
LINGERING_SD_M = 0.5
# Something that is felt is taken to lie this far from the body's axis, and to be this wide.
FELT_AT_M = 0.4
FELT_SD_M = 0.15
# Each way is rated by what is remembered within these distances of it, in these stretches of it.
BERTHS_M = (0.3, 0.6)
STRETCHES_M = ((0.1, 0.8), (0.8, 1.6), (1.6, 2.6), (2.6, 4.0))


def _cells_m() -> tuple[Tensor, Tensor]:
    """Each cell's place, to the right of the head and before it."""
    centres_m = (torch.arange(MAP_CELLS) + 0.5) * CELL_M
    forward_m, right_m = torch.meshgrid(
        centres_m - BEHIND_M, centres_m - MAP_CELLS * CELL_M / 2, indexing="ij"
    )
    return right_m.contiguous(), forward_m.contiguous()


def _on_map(right_m: Tensor, forward_m: Tensor) -> Tensor:
    """Places as `grid_sample` takes them."""
    half_m = MAP_CELLS * CELL_M / 2
    return torch.stack([right_m / half_m, (forward_m + BEHIND_M) / half_m - 1], -1)


def way_directions() -> Tensor:
    """The sine and the cosine of each way."""
    ways_rad = torch.from_numpy(WAYS_DEG).float().deg2rad()
    return torch.stack([ways_rad.sin(), ways_rad.cos()])


class Memory(nn.Module):
    """A map of what was seen and felt, which moves with the walker's own reckoning, and fades."""

    right_m: Tensor
    forward_m: Tensor
    in_window: Tensor
    lasting: Tensor

    def __init__(self, width_deg: float) -> None:
        super().__init__()
        right_m, forward_m = _cells_m()
        self.register_buffer("right_m", right_m)
        self.register_buffer("forward_m", forward_m)
        across = right_m / forward_m.clamp(min=1e-3) / math.tan(math.radians(width_deg / 2))
        along = 2 * torch.hypot(right_m, forward_m) / SIGHT_M - 1
        self.register_buffer("in_window", torch.stack([across.clamp(-2, 2), along], -1)[None])
        self.register_buffer("lasting", torch.tensor(LASTING).view(1, MAPS, 1, 1))

    def forward(self, maps: Tensor, onsets: Tensor, touch: Tensor, moved: Tensor) -> Tensor:
        """The maps after one more glance."""
        maps = self.lasting * self.carried(maps, moved)
        free = functional.logsigmoid(-onsets)
        reached = (free.cumsum(1) - free).exp()
        sights = torch.stack([reached * onsets.sigmoid(), reached], 1)
        places = self.in_window.expand(len(maps), -1, -1, -1)
        found, looked_at = functional.grid_sample(sights, places, align_corners=False).unbind(1)
        seen = maps[:, 0] * (1 - TRUST * looked_at) + TRUST * found

        right_m, forward_m = (FELT_AT_M * touch)[:, :, None, None].unbind(1)
        away_m2 = (self.right_m - right_m).square() + (self.forward_m - forward_m).square()
        has_felt = touch.square().sum(1)[:, None, None]
        felt = torch.maximum(maps[:, 1], has_felt * (away_m2 / (-2 * FELT_SD_M**2)).exp())
        from_body_m2 = self.right_m.square() + self.forward_m.square()
        lingered = maps[:, 2] + LINGERING * (from_body_m2 / (-2 * LINGERING_SD_M**2)).exp()
        return torch.stack([seen, felt, lingered], 1)

    def carried(self, maps: Tensor, moved: Tensor) -> Tensor:
        """The maps around the head, once that has moved and then turned."""
        right_m, forward_m, turned_deg = moved[:, :, None, None].unbind(1)
        turned_rad = turned_deg * (math.pi / 180)
        sine, cosine = turned_rad.sin(), turned_rad.cos()
        was_right_m = right_m + self.right_m * cosine + self.forward_m * sine
        was_forward_m = forward_m - self.right_m * sine + self.forward_m * cosine
        places = _on_map(was_right_m, was_forward_m)
        # Straight interpolation would blur the maps a little more at every glance.
        return functional.grid_sample(maps, places, "bicubic", align_corners=False).clamp(0, 1)


class Lanes(nn.Module):
    """How much is remembered to lie along each way, by berth and by stretch."""

    places: Tensor
    sums: Tensor

    def __init__(self) -> None:
        super().__init__()
        along_m = torch.arange(0.1, STRETCHES_M[-1][1], CELL_M)
        aside_m = torch.arange(-BERTHS_M[-1], BERTHS_M[-1] + 0.01, CELL_M)
        along_m, aside_m = torch.cartesian_prod(along_m, aside_m).T
        sine, cosine = way_directions()[:, :, None]
        right_m = along_m * sine + aside_m * cosine
        forward_m = along_m * cosine - aside_m * sine
        self.register_buffer("places", _on_map(right_m, forward_m)[None])
        sums = [
            (aside_m.abs() < berth_m + 0.01) & (along_m > from_m - 0.01) & (along_m < to_m - 0.01)
            for berth_m in BERTHS_M
            for from_m, to_m in STRETCHES_M
        ]
        self.register_buffer("sums", torch.stack(sums, 1).float())

    def forward(self, maps: Tensor) -> Tensor:
        """Of (glances, maps, berths, stretches, ways)."""
        places = self.places.expand(len(maps), -1, -1, -1)
        amounts = functional.grid_sample(maps, places, align_corners=False) @ self.sums
        # The first obstacle in a lane matters more than the next.
        lanes = torch.log(1 + 3 * amounts).transpose(2, 3)
        return lanes.reshape(len(maps), MAPS, len(BERTHS_M), len(STRETCHES_M), WAY_COUNT)


class Detours(nn.Module):
    """How much known obstacles lengthen the way toward the goal, from a step along each way.

    The lanes alone would keep a walker in a corner from which it has first to go back.
    """

    # Planning is done on cells of twice the map's size, over this many of them.
    SWEEPS = 40
    # A cell that is surely blocked counts as this many free ones.
    BLOCKED = 30.0
    # What was seen counts from this certainty on.
    SURE = 0.3
    STEP_M = 0.75
    places: Tensor
    cells_m: Tensor
    inside: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("places", _on_map(*(self.STEP_M * way_directions()))[None, None])
        self.register_buffer("cells_m", functional.avg_pool2d(torch.stack(_cells_m()), 2))
        inside = torch.full((MAP_CELLS // 2 - 2,) * 2, 1000.0)
        self.register_buffer("inside", functional.pad(inside, (1, 1, 1, 1)))

    def forward(self, maps: Tensor, goal: Tensor) -> Tensor:
        """In metres, of (glances, ways)."""
        seen, felt, _ = maps.unbind(1)
        # The pooling also widens each obstacle by about the body's radius.
        blocked = functional.max_pool2d((felt + (seen - self.SURE).relu())[:, None], 4, 2, 1)
        # The second plan has no obstacles. Taking it away cancels the grid's own detours.
        costs_m = 2 * CELL_M * (1 + self.BLOCKED * torch.cat([blocked, 0 * blocked], 1).square())
        gains_m = (goal[:, :, None, None] * self.cells_m).sum(1, keepdim=True) - self.inside
        gains_m = gains_m.expand_as(costs_m)
        for _ in range(self.SWEEPS):
            beside_m = functional.max_pool2d(gains_m, (1, 3), 1, (0, 1))
            along_m = functional.max_pool2d(gains_m, (3, 1), 1, (1, 0))
            aslant_m = functional.max_pool2d(beside_m, (3, 1), 1, (1, 0))
            straight_m = torch.maximum(beside_m, along_m) - costs_m
            gains_m = gains_m.maximum(straight_m).maximum(aslant_m - math.sqrt(2) * costs_m)
        places = self.places.expand(len(maps), -1, -1, -1)
        planned_m, free_m = functional.grid_sample(gains_m, places, align_corners=False).unbind(1)
        return (free_m - planned_m)[:, 0]
