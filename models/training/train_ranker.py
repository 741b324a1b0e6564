"""Cross-validates the object rankers against untrained rules, then trains and exports them."""

import argparse
import csv
import math
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor
from torch.nn import functional

from .common import descend, networks_folder
from .ranker_network import (
    DEPTH,
    FEATURES,
    FULL,
    GREATEST,
    LIGHT,
    MEASURES,
    PICTURE_PX,
    PICTURES,
    PRIORITY,
    Appearance,
    Design,
    Ranker,
    save,
)

BOX = ("left", "top", "right", "bottom")
CAMERA_PX, SMOOTH = 256, Image.Resampling.BILINEAR
BATCH_OBJECTS = 128
FOLDS, RESAMPLES = 5, 10_000
ABLATIONS = {
    "Full, without the scene's picture": replace(FULL, pictures=("crops",)),
    "Full, without the object's crop": replace(FULL, pictures=("scene",)),
    "Full, without context": replace(FULL, has_context=False),
    "Full, without depth features": replace(FULL, measures=PRIORITY),
    "Full, without priority features": replace(FULL, measures=DEPTH),
}


class Objects:
    """A table from `phosnav features`, with the objects of each photo together."""

    def __init__(self, path: Path) -> None:
        with path.open(newline="", encoding="utf-8-sig") as file:
            table = csv.DictReader(file, restval="")
            wanted = ("image", "chosen", *BOX, *FEATURES)
            if missing := [name for name in wanted if name not in (table.fieldnames or [])]:
                raise ValueError(f"it lacks {', '.join(missing)}; `phosnav features` writes them")
            rows = sorted(table, key=lambda row: row["image"])
        self.paths = sorted({row["image"] for row in rows})
        if len(self.paths) < 2:
            raise ValueError("it takes two photos or more, to train on one and test on another")
        self.photos = torch.tensor([self.paths.index(row["image"]) for row in rows])
        self.chosen = torch.tensor([row["chosen"].lower() == "true" for row in rows])
        self.boxes, self.features = (
            torch.tensor([[float(row[name]) for name in names] for row in rows])
            for names in (BOX, FEATURES)
        )
        self.appearances: dict[str, Tensor] = {}
        for image, chosen in zip(self.paths, self.by_photo(self.chosen), strict=True):
            if chosen.sum() != 1:
                raise ValueError(f"{image} has {chosen.sum()} chosen objects; it must have one")
        for (name, most), values in zip(GREATEST.items(), self.features.T, strict=True):
            if not ((values >= 0) & (values <= most)).all():
                raise ValueError(f"{name} must be from 0 to {most}")

    def by_photo(self, values: Tensor) -> tuple[Tensor, ...]:
        return torch.split(values, self.photos.bincount().tolist())

    def look_with(self, appearance: Appearance) -> None:
        found = []
        for path, boxes in zip(self.paths, self.by_photo(self.boxes), strict=True):
            found.append(appearance(*pictures(path, boxes)))
        self.appearances = {name: torch.cat([each[name] for each in found]) for name in PICTURES}

    def logits(self, ranker: Ranker, rows: Tensor) -> Tensor:
        appearances = {name: values[rows] for name, values in self.appearances.items()}
        logits: Tensor = ranker(self.features[rows], appearances)
        return logits


def pictures(path: str, boxes: Tensor) -> tuple[Tensor, Tensor]:
    """The scene and each box's crop, as coarse as phosnav's camera gives them."""

    def stretched(picture: Image.Image) -> Tensor:
        levels = np.array(picture.resize((PICTURE_PX, PICTURE_PX), SMOOTH))
        return torch.from_numpy(levels).permute(2, 0, 1) / 255

    upright = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
    photo = ImageOps.contain(upright, (CAMERA_PX, CAMERA_PX), SMOOTH)
    size_px = torch.tensor(photo.size)
    first_px = (boxes[:, :2] * size_px).round().minimum(size_px - 1)
    end_px = (boxes[:, 2:] * size_px).round().maximum(first_px + 1)
    spans_px = torch.cat([first_px, end_px], 1).tolist()
    return stretched(photo)[None], torch.stack([stretched(photo.crop(span)) for span in spans_px])


def train(design: Design, objects: Objects, rows: Tensor, epochs: int) -> Ranker:
    torch.manual_seed(0)
    ranker, chosen = Ranker(design), objects.chosen.float()
    # The few chosen objects weigh as much as all the others.
    weight = (1 / chosen[rows].mean() - 1).clamp(min=1)

    def loss() -> Tensor:
        batch = rows[torch.randint(len(rows), (BATCH_OBJECTS,))]
        logits = objects.logits(ranker, batch)
        error = functional.binary_cross_entropy_with_logits(
            logits, chosen[batch], pos_weight=weight
        )
        squares = sum(values.square().sum() for values in ranker.parameters())
        return error + design.weight_decay / 2 * squares

    with redirect_stdout(sys.stderr):
        descend(ranker, loss, epochs * math.ceil(len(rows) / BATCH_OBJECTS), design.rate)
    return ranker.eval().requires_grad_(False)


def cross_validate(design: Design, objects: Objects, epochs: int) -> Tensor:
    """Each object's logit, from a ranker that saw nothing of its photo."""
    order = torch.randperm(len(objects.paths), generator=torch.Generator().manual_seed(0))
    folds, logits = order[objects.photos] % FOLDS, torch.zeros(len(objects.photos))
    for fold in range(min(FOLDS, len(order))):
        ranker = train(design, objects, torch.where(folds != fold)[0], epochs)
        logits[folds == fold] = objects.logits(ranker, folds == fold)
    return logits


def judge(objects: Objects, scores: Tensor) -> Tensor:
    """Each photo's Top-1, Top-3 and reciprocal rank, averaged over the ways to break a tie."""
    results = []
    for values, chosen in zip(*map(objects.by_photo, (scores, objects.chosen)), strict=True):
        above, level = int((values > values[chosen]).sum()), int((values == values[chosen]).sum())
        ranks = above + 1.0 + torch.arange(level)
        results.append(torch.stack([ranks <= 1, ranks <= 3, 1 / ranks]).mean(1))
    return torch.stack(results)


def cells(results: Tensor, sign: str = "") -> list[str]:
    """The means over photos, with 95% bootstrap intervals."""
    count = len(results)
    draws = torch.randint(count, (RESAMPLES, count), generator=torch.Generator().manual_seed(0))
    bounds = results[draws].mean(1).quantile(torch.tensor([0.025, 0.975]), 0)
    return [
        f"{mean:{sign}.2f} ({low:{sign}.2f} to {high:{sign}.2f})"
        for mean, low, high in zip(results.mean(0), *bounds, strict=True)
    ]


def untrained_rules(objects: Objects) -> dict[str, Tensor]:
    """Each object's score under rules that learn nothing from the labels.

    The sums use the rankers' own inputs, so they show how much training adds to those.
    """
    columns = dict(zip(FEATURES, objects.features.T, strict=True))
    shares = {name: columns[name] / GREATEST[name] for name in MEASURES}
    return {
        "Size plus relevance to the mode": shares["size"] + shares["mode_relevance"],
        "Sum of the priority features": torch.stack([shares[name] for name in PRIORITY]).sum(0),
        "Sum of the priority and depth features": torch.stack(list(shares.values())).sum(0),
        "Relevance to the mode": shares["mode_relevance"],
        "Nearest object": shares["depth_median"],
        "Largest object": (objects.boxes[:, 2:] - objects.boxes[:, :2]).prod(1),
        "Chance": torch.zeros(len(objects.photos)),
    }


def report(objects: Objects, rankers: dict[str, Tensor]) -> None:
    rules = untrained_rules(objects)
    results = {name: judge(objects, scores) for name, scores in (rankers | rules).items()}
    best = max(rules, key=lambda name: float(results[name][:, 2].mean()))
    lines = [[name, *cells(values)] for name, values in results.items()]
    for name in [name for name in rankers if name not in ABLATIONS]:
        lines.append([f"{name} minus {best.lower()}", *cells(results[name] - results[best], "+")])
    print(f"{len(objects.paths)} photos, {len(objects.photos)} objects\n")
    print("| | Top-1 | Top-3 | MRR |\n|---|---|---|---|")
    print("\n".join(f"| {' | '.join(line)} |" for line in lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path, help="a table from `phosnav features`")
    parser.add_argument(
        "--out",
        type=Path,
        default=networks_folder(),
        help="the folder to write into; phosnav looks in the default, %(default)s",
    )
    parser.add_argument("--epochs", type=int, default=60)
    parser.add_argument("--light-only", action="store_true", help="needs no photos or download")
    parser.add_argument("--untrained", action="store_true", help="a random ResNet, for tests")
    arguments = parser.parse_args()
    if arguments.epochs < 1:
        parser.error("there must be an epoch")
    torch.manual_seed(0)
    shipped = {"Light": LIGHT} if arguments.light_only else {"Full": FULL, "Light": LIGHT}
    designs = shipped if arguments.light_only else shipped | ABLATIONS
    appearance = None if arguments.light_only else Appearance(not arguments.untrained)
    try:
        objects = Objects(arguments.features)
        if appearance is not None:
            objects.look_with(appearance)
    except (OSError, ValueError) as error:
        raise SystemExit(f"{arguments.features}: {error}") from None
    logits = {
        name: cross_validate(design, objects, arguments.epochs) for name, design in designs.items()
    }
    report(objects, logits)
    for name, design in shipped.items():
        path = arguments.out / f"ranker_{name.lower()}.onnx"
        everything = torch.arange(len(objects.photos))
        save(train(design, objects, everything, arguments.epochs), appearance, path)
        print(f"wrote {path}, {path.stat().st_size / 1e3:.0f} kB", file=sys.stderr)


if __name__ == "__main__":
    main()
