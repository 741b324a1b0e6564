"""Trains an encoder and a decoder together through the simulator, for each weight of sparsity.

After "End-to-end optimization of prosthetic vision": the loss is (1 - kappa) x reconstruction +
kappa x the share of active electrodes, and electrodes are on or off.
"""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

import torch
from matplotlib.figure import Figure
from torch import Tensor, nn
from torch.nn import functional

from . import vgg
from .common import best_device, descend
from .encoder_network import INPUT_PX, Encoder, shrunk
from .pictures import CROP, read_pictures
from .prima import Simulator

BATCH_PICTURES = 16
CHANNELS = 16
# A phosphene is smooth, so the decoder loses nothing by seeing the percept at half size.
PERCEPT_PX = INPUT_PX // 2
HELD_OUT_SHARE = 0.1
TARGETS = {
    "pixel": "mean squared error",
    "perceptual": "squared error in VGG features",
    "boundary": "balanced cross-entropy of object boundaries",
}


def decoder() -> nn.Module:
    """Stands for the wearer, who makes sense of the percept."""
    layers: list[nn.Module] = []
    for inputs, dilation in ((1, 1), (CHANNELS, 2), (CHANNELS, 1)):
        convolution = nn.Conv2d(inputs, CHANNELS, 3, padding=dilation, dilation=dilation)
        layers += [convolution, nn.BatchNorm2d(CHANNELS), nn.ReLU()]
    return nn.Sequential(*layers, nn.Conv2d(CHANNELS, 4, 3, padding=1), nn.PixelShuffle(2))


def boundaries(labels: Tensor) -> Tensor:
    """Where one object, or the walkable ground, ends."""
    most, least = (sign * functional.max_pool2d(sign * labels, 3, 1, 1) for sign in (1, -1))
    return (shrunk((most != least).float()) > 0.25).float()


class Task:
    """The pictures, and how a reconstruction of them is judged."""

    def __init__(self, dataset: Path, target: str, vgg_name: str, device: torch.device) -> None:
        self.target = target
        self.pictures = shrunk(read_pictures(dataset / "images", CROP) / 255).to(device)
        self.wanted = self.pictures.mean(1, keepdim=True)
        if target == "boundary":
            self.wanted = boundaries(read_pictures(dataset / "labels", CROP).float()).to(device)
        if target == "perceptual":
            self.perceptual = vgg.Perceptual(vgg_name).to(device)
        self.share = self.wanted.mean().clamp(0.01, 0.99)
        # Frames come in runs from one street, so the last are of streets of their own.
        self.training_count = int((1 - HELD_OUT_SHARE) * len(self.pictures))

    def error(self, logits: Tensor, rows: Tensor) -> Tensor:
        wanted = self.wanted[rows]
        if self.target == "boundary":
            weights = torch.where(wanted > 0, 0.5 / self.share, 0.5 / (1 - self.share))
            return functional.binary_cross_entropy_with_logits(logits, wanted, weights)
        if self.target == "perceptual":
            error: Tensor = self.perceptual(logits.sigmoid(), wanted)
            return error
        return functional.mse_loss(logits.sigmoid(), wanted)


@dataclass
class Run:
    kappa: float
    restart: int
    error: float
    active_share: float
    encoder: Encoder

    def loss(self) -> float:
        return (1 - self.kappa) * self.error + self.kappa * self.active_share


def train(task: Task, kappa: float, restart: int, steps: int) -> Run:
    torch.manual_seed(restart)
    encoder = Encoder(3, CHANNELS, is_binary=True)
    wearer = nn.Sequential(Simulator(PERCEPT_PX, PERCEPT_PX), decoder())
    both = nn.ModuleList([encoder, wearer]).to(task.pictures.device)

    def measure(rows: Tensor) -> Tensor:
        amplitudes = encoder(task.pictures[rows])
        return torch.stack([task.error(wearer(amplitudes), rows), amplitudes.mean()])

    def loss() -> Tensor:
        error, active_share = measure(torch.randint(task.training_count, (BATCH_PICTURES,)))
        # Sparsity comes in gradually, or the electrodes go dark before they mean anything.
        weight = kappa * min(1, next(progress) / (0.3 * steps))
        total: Tensor = (1 - weight) * error + weight * active_share
        return total

    progress = iter(range(steps))
    descend(both, loss, steps, 5e-3)
    both.eval()
    held_out = torch.arange(task.training_count, len(task.pictures))
    with torch.no_grad():
        totals = [len(rows) * measure(rows) for rows in torch.split(held_out, BATCH_PICTURES)]
    error, active_share = (torch.stack(totals).sum(0) / len(held_out)).tolist()
    return Run(kappa, restart, error, active_share, encoder)


def plot(runs: list[Run], best: list[Run], target: str, path: Path) -> None:
    figure = Figure(figsize=(6, 3.8), layout="constrained")
    axes = figure.add_subplot(xlabel="Active electrodes (%)", ylabel=TARGETS[target].capitalize())
    for shown, style, label in ((runs, "x", "Each restart"), (best, "o-", "The best restart")):
        shares, errors = [100 * run.active_share for run in shown], [run.error for run in shown]
        axes.plot(shares, errors, style, label=label)
    for run in best:
        place = (100 * run.active_share, run.error)
        axes.annotate(f"κ = {run.kappa:g}", place, (4, 6), textcoords="offset points")
    axes.margins(0.12)
    axes.legend()
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, help="a folder from `phosnav dataset`")
    parser.add_argument("--out", type=Path, required=True, help="the folder to write into")
    parser.add_argument("--target", choices=TARGETS, default="boundary")
    parser.add_argument("--kappa", type=float, nargs="+", default=[0, 0.15, 0.3, 0.45, 0.6])
    parser.add_argument("--restarts", type=int, default=2)
    parser.add_argument("--steps", type=int, default=1000)
    vgg.add_option(parser)
    arguments = parser.parse_args()
    if not all(0 <= kappa < 1 for kappa in arguments.kappa) or arguments.restarts < 1:
        parser.error("each kappa must be from 0 to below 1, and there must be a restart")
    task = Task(arguments.dataset, arguments.target, arguments.vgg, best_device())
    runs, best = [], []
    for kappa in sorted(arguments.kappa):
        tries = [train(task, kappa, seed, arguments.steps) for seed in range(arguments.restarts)]
        runs += tries
        best.append(min(tries, key=Run.loss))
        best[-1].encoder.save(arguments.out / f"kappa-{kappa:g}.onnx")
    with (arguments.out / "sweep.csv").open("w", newline="") as file:
        rows = [(run.kappa, run.restart, run.error, run.active_share) for run in runs]
        csv.writer(file).writerows([("kappa", "restart", "error", "active_share"), *rows])
    plot(runs, best, arguments.target, arguments.out / "sweep.svg")


if __name__ == "__main__":
    main()
