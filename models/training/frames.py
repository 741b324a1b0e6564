"""A folder from `phosnav dataset`, in memory, with the object that each cell should predict."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from .network import CELLS, MASK_PER_CELL, SIZE_PX, STRIDE_PX, with_slopes

# Specks are neither objects nor background.
SMALLEST_PX = 12
BACKGROUND, IGNORED = -1, -2
NEAREST_M = 0.25


@dataclass
class Batch:
    features: Tensor
    # For each cell: a class or BACKGROUND or IGNORED, its object's sides, and its weight.
    classes: Tensor
    sides_px: Tensor
    weights: Tensor
    ground: Tensor


class Frames:
    def __init__(self, folder: Path) -> None:
        coco = json.loads((folder / "annotations.json").read_text())
        by_image = defaultdict(list)
        for annotation in coco["annotations"]:
            by_image[annotation["image_id"]].append(annotation)
        self.count = count = len(coco["images"])
        mask_px = CELLS * MASK_PER_CELL
        self.colour = torch.empty(count, SIZE_PX, SIZE_PX, 3, dtype=torch.uint8)
        self.depth_mm = torch.empty(count, SIZE_PX, SIZE_PX, dtype=torch.uint16)
        self.ground = torch.empty(count, 1, mask_px, mask_px, dtype=torch.float16)
        self.classes = torch.full((count, CELLS, CELLS), BACKGROUND)
        self.sides_px = torch.zeros(count, 4, CELLS, CELLS)
        self.weights = torch.zeros(count, CELLS, CELLS)
        for index, image in enumerate(coco["images"]):
            colour, depth_mm, labels = (
                torch.from_numpy(
                    np.array(Image.open(folder / kind / Path(image["file_name"]).name))
                )
                for kind in ("images", "depth", "labels")
            )
            self.colour[index], self.depth_mm[index] = colour, depth_mm
            labels = labels.long()
            self.ground[index] = functional.avg_pool2d(
                (labels % 2)[None].float(), SIZE_PX // mask_px
            )
            if annotations := by_image[image["id"]]:
                keys = ("category_id", "area", "iscrowd")
                table = [[*(item[key] for key in keys), *item["bbox"]] for item in annotations]
                self.assign(index, labels // 2, torch.tensor(table, dtype=torch.float32))

    def assign(self, index: int, instances: Tensor, table: Tensor) -> None:
        """Gives each cell to an object that shows in it, favouring small objects."""
        category, area, is_crowd, left, top, width, height = table.T
        by_cell = instances.reshape(CELLS, STRIDE_PX, CELLS, STRIDE_PX).transpose(1, 2).flatten(2)
        pixels = torch.zeros(CELLS, CELLS, len(table) + 1)
        pixels = pixels.scatter_add(2, by_cell, torch.ones(by_cell.shape))[..., 1:]
        is_speck = area < SMALLEST_PX
        claim, owner = (pixels / area.sqrt() * torch.where(is_speck, 1e-3, 1.0)).max(2)
        classes = torch.where(is_speck, IGNORED, category.long() - 1)
        self.classes[index] = torch.where(claim > 0, classes[owner], BACKGROUND)

        centres = (torch.arange(CELLS) + 0.5) * STRIDE_PX
        x, y = centres[None], centres[:, None]
        self.sides_px[index] = torch.stack(
            [x - left[owner], y - top[owner], (left + width)[owner] - x, (top + height)[owner] - y]
        )
        # An object's cells share a weight that grows only slowly with its size.
        share = pixels.gather(2, owner[..., None])[..., 0].sqrt() * (self.classes[index] >= 0)
        total = torch.zeros(len(table)).index_add(0, owner.flatten(), share.flatten())
        worth = area**0.25 * torch.where(is_crowd > 0, 0.4, 1.0)
        self.weights[index] = share * (worth / total.clamp(min=1e-6))[owner]

    def batch(self, indices: Tensor, mirrored: bool, device: torch.device) -> Batch:
        """The chosen frames, each with its own exposure and tint."""
        count = len(indices)
        gain = torch.empty(count, 1, 1, 1).uniform_(0.7, 1.2) * torch.empty(
            count, 3, 1, 1
        ).uniform_(0.9, 1.1)
        colour = (self.colour[indices].permute(0, 3, 1, 2) * (gain / 255)).clamp_(max=1)
        depth_mm = self.depth_mm.view(torch.int16)[indices].view(torch.uint16).float()[:, None]
        inverse_depth = (1000 / depth_mm).nan_to_num_(posinf=0).clamp_(max=1 / NEAREST_M)
        parts = [torch.cat([colour, inverse_depth], 1)]
        parts += [
            part[indices] for part in (self.classes, self.sides_px, self.weights, self.ground)
        ]
        if mirrored:
            parts = [part.flip(-1) for part in parts]
            parts[2] = parts[2][:, [2, 1, 0, 3]]
        frame, classes, sides_px, weights, ground = (part.to(device) for part in parts)
        features = with_slopes(frame).contiguous(memory_format=torch.channels_last)
        return Batch(features, classes, sides_px, weights, ground.float())
