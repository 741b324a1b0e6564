"""Scores the saliency models on the test pictures with `phosnav saliency`, as Markdown tables."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .common import networks_folder
from .fixations import copy_pictures, densities, phosnav_saliency, split
from .saliency_networks import INPUT_PX

METRICS = {
    "auc_judd": "AUC-Judd",
    "auc_borji": "AUC-Borji",
    "auc_shuffled": "Shuffled AUC",
    "nss": "NSS",
    "cc": "CC",
    "sim": "SIM",
    "kl": "KL ↓",
    "emd": "EMD ↓",
}
COMPARED = ("cc", "nss", "auc_shuffled")
RESAMPLES = 10_000
WITH_RETINA = ", retina"

# A record of the metrics for each picture, in order of name.
Scores = NDArray[np.void]


def write_mean_density(fixations: Path, maps: Path) -> None:
    """A centre bias that has been learnt, where `centre` is assumed."""
    training, test = split(fixations)
    each = densities(fixations, training, INPUT_PX)
    mean = (each / each.sum((2, 3), keepdim=True)).mean((0, 1))
    levels = Image.fromarray((65535 * mean / mean.max()).numpy().astype(np.uint16))
    maps.mkdir()
    for path in test:
        stretched = levels.resize(Image.open(path).size, Image.Resampling.BILINEAR)
        stretched.save(maps / f"{path.stem}.png")


def score_all(fixations: Path, networks: Path, scratch: Path) -> dict[str, Scores]:
    pictures = copy_pictures(split(fixations)[1], scratch / "pictures")
    models: dict[str, list[str | Path]] = {
        "Centre": ["centre"],
        "Frequency-tuned": ["frequency_tuned"],
        "Frequency-tuned" + WITH_RETINA: ["frequency_tuned", "--retina"],
    }
    for name, stem in (("Retina-VGG16", "saliency_vgg16"), ("Small", "saliency_small")):
        models[name] = [networks / f"{stem}.onnx"]
        models[name + WITH_RETINA] = [networks / f"{stem}_retina.onnx", "--retina"]
    write_mean_density(fixations, scratch / "Mean density")
    for name, model in models.items():
        phosnav_saliency("maps", pictures, "--model", *model, "--out", scratch / name)

    def score(name: str) -> Scores:
        table, truth = scratch / "scores.csv", fixations / "fixations.csv"
        phosnav_saliency("score", scratch / name, "--fixations", truth, "--out", table)
        rows = np.genfromtxt(table, dtype=None, delimiter=",", names=True, ndmin=1)
        return np.sort(rows, order="image")

    return {name: score(name) for name in ("Mean density", *models)}


def interval(differences: NDArray[np.float64]) -> str:
    """The mean, and its 95% percentile bootstrap interval over pictures."""
    resampled = np.random.default_rng(0).choice(differences, (RESAMPLES, len(differences)))
    low, high = np.percentile(resampled.mean(1), [2.5, 97.5])
    return f"{differences.mean():+.3f} ({low:+.3f} to {high:+.3f})"


def print_table(header: list[str], rows: dict[str, list[str]]) -> None:
    lines = [header, ["---"] * len(header), *([name, *cells] for name, cells in rows.items())]
    print(*(f"| {' | '.join(cells)} |" for cells in lines), sep="\n", end="\n\n")


def report(scores: dict[str, Scores]) -> None:
    means = {name: [f"{each[key].mean():.3f}" for key in METRICS] for name, each in scores.items()}
    print_table(["Model", *METRICS.values()], means)

    def gains(name: str, *rivals: str) -> list[str]:
        """Over whichever rival is the strongest on each metric."""
        strongest = (max((scores[rival][key] for rival in rivals), key=sum) for key in COMPARED)
        return [interval(scores[name][k] - s) for k, s in zip(COMPARED, strongest, strict=True)]

    header, baselines = [METRICS[key] for key in COMPARED], ("Centre", "Mean density")
    models = [name for name in scores if name not in baselines]
    over_centre = {name: gains(name, *baselines) for name in models}
    print_table(["Minus the stronger centre bias", *header], over_centre)
    by_retina = {name: gains(name + WITH_RETINA, name) for name in models[::2]}
    print_table(["With the retina minus without", *header], by_retina)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fixations", type=Path, help="a folder with images/ and fixations.csv")
    parser.add_argument(
        "--networks",
        type=Path,
        default=networks_folder(),
        help="where `train_saliency` wrote; by default %(default)s",
    )
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        report(score_all(arguments.fixations, arguments.networks, Path(scratch)))


if __name__ == "__main__":
    main()
