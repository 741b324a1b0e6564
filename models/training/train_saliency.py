"""Trains Retina-VGG16 on fixations and distils a small network, without and with the retina.

After "Retina-Inspired Models Enhance Visual Saliency Prediction". The last fifth of the pictures
is left alone for `score_saliency`, and a tenth of the rest is kept to check on the training.
"""

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional
from torchvision.ops import sigmoid_focal_loss  # type: ignore[import-untyped]

from .common import best_device, descend, export, networks_folder
from .fixations import copy_pictures, densities, phosnav_saliency, split
from .saliency_networks import INPUT_PX, MAP_PX, Saliency, small, vgg16

BATCH_PICTURES = 16
# Every tenth picture is for validation.
VALIDATION_STRIDE = 10
# How much of the small network's target is its teacher's map. The rest is the true density.
TEACHER_SHARE = 0.5
# A map is shown as brightness, so the median picture's should nearly fill the range.
TYPICAL_PEAK = 0.9


def stretched(paths: list[Path]) -> Tensor:
    size_px, smooth = (INPUT_PX, INPUT_PX), Image.Resampling.BILINEAR
    pictures = [np.array(Image.open(path).convert("RGB").resize(size_px, smooth)) for path in paths]
    return torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2) / 255


def through_retina(paths: list[Path]) -> Tensor:
    with TemporaryDirectory() as scratch:
        plain, filtered = copy_pictures(paths, Path(scratch, "plain")), Path(scratch, "retina")
        phosnav_saliency("retina", plain, "--out", filtered)
        return stretched([filtered / f"{path.stem}.png" for path in paths])


@torch.no_grad()
def in_batches(function: Callable[[Tensor], Tensor], inputs: Tensor) -> Tensor:
    return torch.cat([function(batch) for batch in torch.split(inputs, BATCH_PICTURES)])


def correlation(found: Tensor, wanted: Tensor) -> float:
    first, second = (maps.flatten(1) - maps.flatten(1).mean(1, True) for maps in (found, wanted))
    return float(functional.cosine_similarity(first, second).mean())


def train(network: Saliency, features: Tensor, wanted: Tensor, steps: int, rate: float) -> Tensor:
    """Fits the head and the gain, and returns every picture's map."""
    rows = torch.arange(len(features))
    training = rows[rows % VALIDATION_STRIDE > 0]

    def loss() -> Tensor:
        batch = training[torch.randint(len(training), (BATCH_PICTURES,))]
        # Mirroring the features stands in for mirroring the pictures, at no cost.
        axes = [3] if torch.rand(()) < 0.5 else []
        logits, target = network.head(features[batch].flip(axes)), wanted[batch].flip(axes)
        focal: Tensor = sigmoid_focal_loss(logits, target, alpha=0.25, gamma=2, reduction="mean")
        return focal + functional.mse_loss(logits.sigmoid(), target)

    descend(network.head, loss, steps, rate)
    maps = in_batches(network.head.eval(), features).sigmoid()
    # Pictures that were trained on get higher peaks than new ones will.
    network.gain = TYPICAL_PEAK / float(maps[::VALIDATION_STRIDE].amax((1, 2, 3)).median())
    return maps


def train_pair(
    pictures: Tensor, density: Tensor, steps: int, is_pretrained: bool
) -> dict[str, Saliency]:
    networks, wanted = {}, density
    for name, build, rate in (("vgg16", vgg16, 5e-3), ("small", small, 3e-3)):
        torch.manual_seed(0)
        networks[name] = network = build(is_pretrained).to(pictures.device)
        maps = train(network, in_batches(network.features, pictures), wanted, steps, rate)
        score = correlation(maps[::VALIDATION_STRIDE], density[::VALIDATION_STRIDE])
        print(f"{name}: correlation {score:.3f} on the validation pictures", flush=True)
        wanted = density.lerp(maps, TEACHER_SHARE)
    return networks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fixations", type=Path, help="a folder with images/ and fixations.csv")
    parser.add_argument(
        "--out",
        type=Path,
        default=networks_folder(),
        help="the folder to write into; phosnav looks in the default, %(default)s",
    )
    parser.add_argument("--steps", type=int, default=400, help="for each network")
    parser.add_argument("--pictures", type=int, help="use only the first so many")
    parser.add_argument("--untrained", action="store_true", help="no ImageNet weights, for tests")
    arguments = parser.parse_args()
    if arguments.pictures is not None and arguments.pictures < 2:
        parser.error("--pictures must be 2 or more: one to learn from, and one to check on")
    # The tracer is right to take ImageNet's mean and deviation as constants.
    warnings.simplefilter("ignore", torch.jit.TracerWarning)  # type: ignore[attr-defined]
    paths, device = split(arguments.fixations)[0][: arguments.pictures], best_device()
    density = densities(arguments.fixations, paths, MAP_PX).to(device)
    for suffix, pictures in {"": stretched(paths), "_retina": through_retina(paths)}.items():
        pair = train_pair(pictures.to(device), density, arguments.steps, not arguments.untrained)
        for name, network in pair.items():
            path = arguments.out / f"saliency_{name}{suffix}.onnx"
            export(network, (1, 3, INPUT_PX, INPUT_PX), path, "picture", ["saliency"])
            print(f"wrote {path}, {path.stat().st_size / 1e6:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
