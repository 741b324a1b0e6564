"""The networks that predict where people look: Retina-VGG16, and a small one for live use."""

import timm
import torch
from torch import Tensor, nn

from .export_photo_networks import standardised
from .network import layer

INPUT_PX, MAP_PX = 224, 28
# As shares of the picture's side.
CENTRE_SDS = (0.1, 0.2, 0.4)


def gaussians(centres: Tensor, sd: float, side_px: int) -> Tensor:
    """A row of pixels for each centre. The centres and `sd` are shares of the row's length."""
    places = (torch.arange(side_px) + 0.5) / side_px
    return (-0.5 * ((places - centres[:, None]) / sd).square()).exp()


def atrous(inputs: int, outputs: int, dilation: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 5, padding=2 * dilation, dilation=dilation)
    return nn.Sequential(convolution, nn.ReLU(), nn.BatchNorm2d(outputs))


def readout(inputs: int) -> nn.Module:
    """Starts dark, as most of a map is, which spares hundreds of steps."""
    convolution = nn.Conv2d(inputs, 1, 1)
    convolution.bias = nn.Parameter(torch.tensor([-2.5]))
    return convolution


class SquareRoot(nn.Module):
    """Tames the few very large values among VGG's features."""

    def forward(self, features: Tensor) -> Tensor:
        return features.sqrt()


class Pyramid(nn.Module):
    """Atrous spatial pyramid pooling: the same features seen at three reaches."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(atrous(inputs, outputs // 3, rate) for rate in (1, 2, 3))

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([branch(features) for branch in self.branches], 1)


class Doubling(nn.Module):
    """Joins the centre bias to the features, refines them, and doubles their resolution."""

    def __init__(self, inputs: int, outputs: int, side_px: int) -> None:
        super().__init__()
        rows = torch.cat([gaussians(torch.tensor([0.5]), sd, side_px) for sd in CENTRE_SDS])
        self.centre = nn.Buffer(rows[:, :, None] * rows[:, None])
        self.refine = atrous(inputs + len(CENTRE_SDS), 4 * outputs, 2)

    def forward(self, features: Tensor) -> Tensor:
        centre = self.centre.expand(features.shape[0], -1, -1, -1)
        return torch.pixel_shuffle(self.refine(torch.cat([features, centre], 1)), 2)


class Saliency(nn.Module):
    """Frozen ImageNet layers, whose features can be cached, and a head that learns logits."""

    def __init__(self, frozen: nn.Module, head: nn.Module) -> None:
        super().__init__()
        self.frozen, self.head = frozen.requires_grad_(False).eval(), head
        self.gain = 1.0

    def features(self, pictures: Tensor) -> Tensor:
        features: Tensor = self.frozen(standardised(pictures))
        return features

    def forward(self, pictures: Tensor) -> Tensor:
        logits: Tensor = self.head(self.features(pictures))
        return (self.gain * logits.sigmoid()).clamp(max=1)


def vgg16(is_pretrained: bool) -> Saliency:
    """Section 4.5 of the paper, behind a bottleneck that keeps it from learning by heart."""
    vgg = timm.create_model("vgg16.tv_in1k", pretrained=is_pretrained)
    head = nn.Sequential(
        SquareRoot(),
        nn.Dropout(0.6),
        layer(512, 16, kernel=1),
        nn.Dropout2d(0.1),
        Pyramid(16, 48),
        Doubling(48, 16, MAP_PX // 4),
        Doubling(16, 8, MAP_PX // 2),
        readout(8),
    )
    return Saliency(vgg.get_submodule("features"), head)


def small(is_pretrained: bool) -> Saliency:
    """The first four stages of MobileNetV3, of which the last two learn, and a slimmer head."""
    mobile = timm.create_model("mobilenetv3_small_100.lamb_in1k", pretrained=is_pretrained)
    names = ["conv_stem", "bn1", "blocks.0", "blocks.1", "blocks.2", "blocks.3"]
    stages = [mobile.get_submodule(name) for name in names]
    head = nn.Sequential(
        *stages[4:],
        nn.Dropout2d(0.1),
        Pyramid(48, 24),
        Doubling(24, 4, MAP_PX // 2),
        readout(4),
    )
    return Saliency(nn.Sequential(*stages[:4]), head)
