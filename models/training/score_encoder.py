"""Compares the amplitudes from `phosnav encode` with plain sampling and with the optimum."""

import argparse
import json
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import lsq_linear
from torch import Tensor

from .pictures import read_pictures
from .prima import Simulator, sampled


def read_numbers(path: Path) -> Tensor:
    """A table without its header and its first column."""
    cells = np.loadtxt(path, dtype=str, delimiter=",", skiprows=1, ndmin=2)
    return torch.from_numpy(cells[:, 1:].astype(np.float32))


def optimum(pictures: Tensor, simulator: Simulator) -> Tensor:
    """Bounded least squares: the amplitudes from 0 to 1 whose percept is nearest each picture."""
    basis, triangle = torch.linalg.qr(simulator.weights.double() / simulator.white)
    targets = (pictures.flatten(1).double() @ basis).numpy()
    best = [lsq_linear(triangle.numpy(), target, (0, 1), tol=1e-8).x for target in targets]
    return torch.from_numpy(np.stack(best)).float()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoded", type=Path, help="a folder from `phosnav encode`")
    folder = parser.parse_args().encoded
    pictures = read_pictures(folder) / 255
    simulator = Simulator(pictures.shape[3], pictures.shape[2])
    amplitudes = {
        "sampling": sampled(pictures),
        "encoder": read_numbers(folder / "amplitudes.csv"),
        "optimum": optimum(pictures, simulator),
    }
    mse = {
        name: float((simulator(values) - pictures).square().mean())
        for name, values in amplitudes.items()
    }
    closed = (mse["sampling"] - mse["encoder"]) / (mse["sampling"] - mse["optimum"])
    active = float((amplitudes["encoder"] > 0).float().mean())
    print(json.dumps({"mse": mse, "gap_closed": closed, "active_share": active}, indent=2))


if __name__ == "__main__":
    main()
