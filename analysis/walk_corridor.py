"""Has a learned participant walk a published study of people, and prints both sets of means.

The study is that of de Ruyter van Steveninck et al. (2022), J. Vision 22(2):1.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import pandas
import walking

import phosnav

# The phosphenes along each side of the grid.
SIDES = [10, 18, 26, 34, 42, 50]
# Mean collisions in a walk, from the lab's public data.
PEOPLE = {
    "corridor": [2.88, 0.82, 0.40, 0.25, 0.20, 0.10],
    "corridor_complex": [4.32, 2.58, 1.15, 0.57, 0.15, 0.05],
}
FIELD_DEG = 35
# Their pictures had 480 pixels. Ours have half as many, so each gradient is twice as steep.
THEIR_PX = 480
CAMERA_PX = 240
THRESHOLDS = [threshold * THEIR_PX // CAMERA_PX for threshold in (25, 50)]
BLUR_PX = 3
PHOSPHENE_SD_PX = 2
# In pitches: the width of the range over which a phosphene is displaced, and of the area that
# switches it on. Both are the defaults of public code that simulates such grids.
JITTER = 0.4
APERTURE = 0.66
PITCH_UM = 100
TIME_LIMIT_S = 120


def write_condition(side: int, folder: Path) -> None:
    rows, columns = np.mgrid[:side, :side].reshape(2, -1) - (side - 1) / 2
    shifts = np.random.default_rng(side).uniform(-JITTER / 2, JITTER / 2, (2, side * side))
    places = {"x_um": PITCH_UM * (columns + shifts[0]), "y_um": PITCH_UM * (rows + shifts[1])}
    pandas.DataFrame(places).round(1).to_csv(folder / f"grid_{side}.csv", index_label="electrode")
    edges = {
        "low_threshold": THRESHOLDS[0],
        "high_threshold": THRESHOLDS[1],
        "blur_deg": BLUR_PX / THEIR_PX * FIELD_DEG,
        "line_width_deg": APERTURE * FIELD_DEG / side,
    }
    condition = {
        "scene": {"edges": edges},
        "camera": {"size_px": CAMERA_PX, "field_deg": FIELD_DEG},
        "crop_deg": FIELD_DEG,
        "crop_centred": True,
        "prosthesis": {
            "implant": {"csv": f"grid_{side}.csv"},
            "encoder": "sample",
            "levels": 1,
            "rho_um": PHOSPHENE_SD_PX / THEIR_PX * side * PITCH_UM,
        },
    }
    walking.write_condition(folder, f"grid_{side}", condition)


def print_comparison(trials: pandas.DataFrame) -> None:
    layouts = trials["scenario"].str.rpartition("_")[0].rename("layout")
    cells = trials.groupby([layouts, "condition"])["collisions"]
    order = [(layout, f"grid_{side}") for layout, side in product(PEOPLE, SIDES)]
    people = np.ravel(list(PEOPLE.values()))
    table = cells.agg(["mean", "sem"]).loc[order].assign(people=people)
    print(table.round(2))
    print(f"Timeouts: {(trials['outcome'] == 'timeout').sum()} of {len(trials)}")
    print(f"Mean time: {trials['duration_s'].mean():.1f} s")
    print(f"Mean absolute error: {(table['mean'] - people).abs().mean():.2f} collisions")
    print(f"Pearson r: {np.corrcoef(table['mean'], people)[0, 1]:.2f}")
    print(f"For one over the side alone: {np.corrcoef(1 / np.tile(SIDES, 2), people)[0, 1]:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="a folder for all that is made")
    parser.add_argument("--participants", type=int, default=16)
    arguments = parser.parse_args()
    folder = arguments.out
    folder.mkdir(parents=True, exist_ok=True)
    for side in SIDES:
        write_condition(side, folder)
    conditions = [f"grid_{side}" for side in SIDES]
    walks = []
    # Each simulated participant has one layout of boxes, and walks it plain and complex.
    for seed, layout in product(range(arguments.participants), PEOPLE):
        scenario = f"{layout}_{seed}"
        walking.write(folder, scenario, phosnav.Scenario.generate(seed, layout).to_dict())
        walks += [walking.Walk(seed, scenario, condition) for condition in conditions]
    walker = walking.train(folder, conditions)
    print_comparison(walking.walk(folder, walks, walker, TIME_LIMIT_S))


if __name__ == "__main__":
    main()
