"""A folder of pictures in `images`, and where people looked in them in `fixations.csv`."""

import csv
import subprocess
from collections import defaultdict
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor

from .saliency_networks import gaussians

# As a share of the picture's longer side, which is how `phosnav saliency score` has it.
DENSITY_SD = 0.03


def split(folder: Path) -> tuple[list[Path], list[Path]]:
    """The pictures to learn from, and the last fifth by name, which is only for the test."""
    paths = sorted(folder.glob("images/*.*"))
    if len(paths) < 5 or not (folder / "fixations.csv").is_file():
        raise SystemExit(f"{folder} needs a fixations.csv, and five or more pictures in images/")
    count = len(paths) - len(paths) // 5
    return paths[:count], paths[count:]


def densities(folder: Path, paths: list[Path], side_px: int) -> Tensor:
    """Each picture's blurred fixations, stretched to [count, 1, side, side] with a peak of 1."""
    places = defaultdict(list)
    with (folder / "fixations.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            places[row["image"]].append((float(row["x"]), float(row["y"])))

    def density(path: Path) -> Tensor:
        if path.name not in places:
            raise SystemExit(f"{folder / 'fixations.csv'} has no fixation on {path.name}")
        size_px = Image.open(path).size
        across, down = (
            gaussians(centres, DENSITY_SD * max(size_px) / length_px, side_px)
            for centres, length_px in zip(torch.tensor(places[path.name]).T, size_px, strict=True)
        )
        summed = down.T @ across
        return summed / summed.max()

    return torch.stack([density(path) for path in paths])[:, None]


def phosnav_saliency(*arguments: str | Path) -> None:
    try:
        subprocess.run(["phosnav", "saliency", *arguments], check=True, stdout=subprocess.DEVNULL)
    except (FileNotFoundError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"could not run `phosnav saliency` from the PATH: {error}") from error


def copy_pictures(paths: list[Path], folder: Path) -> Path:
    folder.mkdir()
    for path in paths:
        (folder / path.name).write_bytes(path.read_bytes())
    return folder
