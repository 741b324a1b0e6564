"""The networks that rank a picture's objects by how much they matter to the wearer."""

import warnings
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from .common import export_for_objects

PRIORITY = ("safety", "distance", "mode_relevance", "scene_relevance", "position", "size")
DEPTH = ("depth_mean", "depth_median", "depth_max", "depth_score")
# Each is an index, and this is how many values it has.
CONTEXT = {"environment": 4, "scene": 8, "mode": 7}
MEASURES = (*PRIORITY, *DEPTH)
FEATURES = (*MEASURES, *CONTEXT)
GREATEST = dict.fromkeys(MEASURES, 1) | {"depth_score": 5} | {k: n - 1 for k, n in CONTEXT.items()}
PICTURES = ("scene", "crops")
PICTURE_PX, APPEARANCE_WIDTH = 224, 512
EMBEDDING_WIDTH, BRANCH_WIDTH = 8, 64
DROPOUT = 0.3


@dataclass(frozen=True)
class Design:
    """The defaults are the paper's."""

    pictures: tuple[str, ...] = PICTURES
    measures: tuple[str, ...] = MEASURES
    has_context: bool = True
    # Whether raising a measure must raise the rank, whatever the labels say.
    is_rising: bool = False
    head: tuple[int, int] = (256, 64)
    rate: float = 1e-4
    weight_decay: float = 1e-5


FULL = Design()
LIGHT = Design(pictures=(), is_rising=True, head=(64, 32), rate=1e-2, weight_decay=1e-3)


class Rising(nn.Linear):
    """No output falls as an input rises."""

    def forward(self, values: Tensor) -> Tensor:
        # Weights of one sign add up instead of cancelling, so they are scaled back.
        weights = self.weight.abs() * 2 / self.in_features**0.5
        return functional.linear(values, weights, self.bias)


class Context(nn.Module):
    """Zero means unknown: embeddings start there, and dropout teaches what to do with it."""

    def __init__(self) -> None:
        super().__init__()
        self.tables = nn.ParameterList(torch.zeros(n, EMBEDDING_WIDTH) for n in CONTEXT.values())
        self.layers = nn.Sequential(
            nn.Dropout1d(DROPOUT),
            nn.Flatten(),
            nn.Linear(len(CONTEXT) * EMBEDDING_WIDTH, BRANCH_WIDTH),
            nn.ReLU(),
            nn.Linear(BRANCH_WIDTH, BRANCH_WIDTH),
        )

    def forward(self, indices: Tensor) -> Tensor:
        embeddings = [table[indices[:, column]] for column, table in enumerate(self.tables)]
        context: Tensor = self.layers(torch.stack(embeddings, 1))
        return context


class Ranker(nn.Module):
    """A logit for each object, from its features and what `Appearance` makes of its pictures."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        self.columns = [FEATURES.index(name) for name in design.measures]
        self.greatest = torch.tensor(list(GREATEST.values()))
        linear = Rising if design.is_rising else nn.Linear
        # The leak keeps objects of little importance from tying.
        rectify = nn.LeakyReLU(0.1) if design.is_rising else nn.ReLU()
        self.measures = nn.Sequential(
            linear(len(design.measures), BRANCH_WIDTH),
            rectify,
            linear(BRANCH_WIDTH, BRANCH_WIDTH),
            rectify,
        )
        self.context = Context() if design.has_context else None
        fused = len(design.pictures) * APPEARANCE_WIDTH + (1 + design.has_context) * BRANCH_WIDTH
        layers: list[nn.Module] = []
        for inputs, outputs in pairwise((fused, *design.head)):
            layers += [linear(inputs, outputs), rectify, nn.Dropout(DROPOUT)]
        self.head = nn.Sequential(*layers, linear(design.head[-1], 1))

    def forward(self, features: Tensor, appearances: dict[str, Tensor] | None = None) -> Tensor:
        shares = features / self.greatest
        parts = [(appearances or {})[name] for name in self.design.pictures]
        parts.append(self.measures(4 * shares[:, self.columns] - 2))
        if self.context is not None:
            parts.append(self.context(features[:, len(MEASURES) :].long()))
        logits: Tensor = self.head(torch.cat(parts, 1))
        return logits[:, 0]


class Appearance(nn.Module):
    """ResNet-18. It is frozen, so the scene's branch and the object's can share it."""

    def __init__(self, is_pretrained: bool) -> None:
        super().__init__()
        # These take seconds to import, and the light ranker needs neither.
        import timm

        from .export_photo_networks import standardised

        self.standardised = standardised
        self.resnet = timm.create_model("resnet18.a1_in1k", is_pretrained, num_classes=0)
        self.requires_grad_(False).eval()

    def forward(self, scene: Tensor, crops: Tensor) -> dict[str, Tensor]:
        found = self.resnet(self.standardised(torch.cat([scene, crops])))
        return {"scene": found[:1].expand_as(found[1:]), "crops": found[1:]}


class FromPictures(nn.Module):
    def __init__(self, ranker: Ranker, appearance: Appearance) -> None:
        super().__init__()
        self.ranker, self.appearance = ranker, appearance

    def forward(self, features: Tensor, scene: Tensor, crops: Tensor) -> Tensor:
        logits: Tensor = self.ranker(features, self.appearance(scene, crops))
        return logits


def save(ranker: Ranker, appearance: Appearance | None, path: Path) -> None:
    inputs = {"features": torch.zeros(2, len(FEATURES))}
    network: nn.Module = ranker
    if appearance is not None and ranker.design.pictures:
        network = FromPictures(ranker, appearance)
        inputs["scene"] = torch.zeros(1, 3, PICTURE_PX, PICTURE_PX)
        inputs["crops"] = torch.zeros(2, 3, PICTURE_PX, PICTURE_PX)
    # What the tracer takes for constants are constants.
    with warnings.catch_warnings(action="ignore"):
        export_for_objects(network, inputs, "logits", path)
