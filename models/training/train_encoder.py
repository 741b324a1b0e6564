"""Trains the neural encoder through the simulator, on random shapes and on edge maps."""

import argparse
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from . import vgg
from .common import best_device, descend
from .encoder_network import Encoder, shrunk
from .pictures import HEIGHT_PX, WIDTH_PX, random_shapes, read_pictures
from .prima import Simulator, sampled

BATCH_PICTURES = 32
# VGG costs a hundred times what the encoder does, so it sees one picture of each batch.
VGG_PICTURES = 1
# Each loss is divided by its value under plain sampling, and then weighed. The best amplitudes
# beat sampling by only a twentieth of its MSE, and larger weights would give that away.
WEIGHTS = {"mse": 1.0, "dice": 0.015, "vgg": 0.02, "smoothness": 0.01}
LAPLACIAN = torch.tensor([[[[0.0, 1, 0], [1, -4, 1], [0, 1, 0]]]])


def losses(percepts: Tensor, pictures: Tensor, perceptual: vgg.Perceptual) -> Tensor:
    """Equations 3 to 6 of Abdellatif et al., in the order of WEIGHTS."""
    dice = 1 - (2 * (percepts * pictures).sum() + 1) / (percepts.sum() + pictures.sum() + 1)
    features = perceptual(shrunk(percepts[:VGG_PICTURES]), shrunk(pictures[:VGG_PICTURES]))
    roughness = functional.conv2d(percepts, LAPLACIAN.to(percepts.device)).square().mean()
    return torch.stack([functional.mse_loss(percepts, pictures), dice, features, roughness])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edge_maps", type=Path, help="from `phosnav encode --condition edges`")
    parser.add_argument("--out", type=Path, required=True, help="the ONNX file to write")
    parser.add_argument("--steps", type=int, default=2000)
    vgg.add_option(parser)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    device, edge_maps = best_device(), read_pictures(arguments.edge_maps)
    encoder, simulator = Encoder(1, 8).to(device), Simulator(WIDTH_PX, HEIGHT_PX).to(device)
    perceptual = vgg.Perceptual(arguments.vgg).to(device)

    def batch() -> Tensor:
        chosen = edge_maps[torch.randint(len(edge_maps), (BATCH_PICTURES // 2,))]
        pictures = torch.cat([chosen / 255, random_shapes(BATCH_PICTURES // 2)])
        return pictures[torch.randperm(BATCH_PICTURES)].to(device)

    samples = [batch() for _ in range(min(arguments.steps, 30))]
    plain = [losses(simulator(sampled(pictures)), pictures, perceptual) for pictures in samples]
    weights = torch.tensor([*WEIGHTS.values()], device=device) / torch.stack(plain).mean(0)

    def loss() -> Tensor:
        pictures = batch()
        return weights @ losses(simulator(encoder(shrunk(pictures))), pictures, perceptual)

    descend(encoder, loss, arguments.steps, 5e-3)
    encoder.save(arguments.out)


if __name__ == "__main__":
    main()
