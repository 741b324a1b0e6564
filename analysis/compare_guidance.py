"""Has learned participants walk places with traffic and hazards, and compares some conditions.

Each place has its own simulated participant, who walks it under every condition, through a noisy
sensor. Whatever is in the folder already is not trained or walked again.
"""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas
from numpy.typing import NDArray

import phosnav

RESAMPLES = 10_000
CONDITIONS = {
    "guided": {"guided": {}},
    "smart_k3": {"smart": {"k": 3}},
    "edges": {"edges": {}},
}
# The layouts take turns, and each that can has traffic.
LAYOUTS = ["street", "square", "town", "hazards"]
# A learned participant glances only five times a second.
RATE_HZ = 10
TIME_LIMIT_S = 120
# The walker stood still if it had moved less than this in the moment before a collision.
STILL_M = 0.02
MOMENT_S = 0.3
# Each measure is the ratio of two columns' sums.
MEASURES = {
    "Collisions and falls": ("mishaps", "walks"),
    "Collisions": ("collisions", "walks"),
    "Of those, standing still": ("while_still", "walks"),
    "Time (s)": ("duration_s", "walks"),
    "Shown in time (%)": ("shown_percent", "course_obstacles"),
}


def write_condition(name: str, folder: Path) -> None:
    condition = {
        "version": 1,
        "name": name,
        "scene": CONDITIONS[name],
        "prosthesis": {"implant": "prima"},
        "camera": {"sensor": "realsense_d435"},
        "update_rate_hz": RATE_HZ,
    }
    (folder / f"{name}.json").write_text(json.dumps(condition))


def finished_trials(folder: Path) -> pandas.DataFrame:
    trials = phosnav.Results(folder).trials
    return trials[trials["outcome"].isin(["completed", "timeout"])]


def walk_all(folder: Path, seeds: range) -> None:
    def walk(seed: int) -> None:
        layout = LAYOUTS[seed % len(LAYOUTS)]
        scenario = phosnav.Scenario.generate(seed, layout, traffic=layout != "hazards")
        (folder / f"{seed}.json").write_text(json.dumps(scenario.to_dict() | {"name": layout}))
        for name in CONDITIONS:
            if (f"S{seed}", name) not in done:
                line = f"walk {seed}.json --condition {name}.json --headless --walker walkers"
                line += f" --seed {seed} --participant S{seed} --time-limit-s {TIME_LIMIT_S}"
                subprocess.run(["phosnav", *line.split(), "--out", "."], cwd=folder, check=True)

    done = set()
    if (folder / "trials.csv").exists():
        done = set(finished_trials(folder)[["participant", "condition"]].itertuples(False))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(walk, seeds))


def collisions_while_still(trial: phosnav.Trial) -> int:
    samples = trial.samples
    times_s = trial.events.query("event == 'collision'")["time_s"].to_numpy(float)

    def moved_m(axis: str) -> NDArray[np.float64]:
        before_m = np.interp(times_s - MOMENT_S, samples["time_s"], samples[axis])
        after_m = np.interp(times_s, samples["time_s"], samples[axis])
        return np.asarray(after_m - before_m, np.float64)

    return int((np.hypot(moved_m("x_m"), moved_m("z_m")) < STILL_M).sum())


def scored_trials(folder: Path, seeds: range) -> pandas.DataFrame:
    results = phosnav.Results(folder)
    trials = finished_trials(folder)
    trials = trials[trials["participant"].isin([f"S{seed}" for seed in seeds])]
    places = trials[["participant", "trial", "attempt"]].itertuples(False)
    return trials.assign(
        walks=1,
        mishaps=trials["collisions"] + trials["falls"],
        while_still=[collisions_while_still(results.trial(*place)) for place in places],
        shown_percent=100 * trials["course_obstacles_shown"],
    ).sort_values("participant")


def print_table(trials: pandas.DataFrame) -> None:
    """Intervals are 95% percentile bootstraps over the places."""
    count = trials["participant"].nunique()
    # The first row is the places as they are.
    draws = np.vstack(
        [np.arange(count), np.random.default_rng(0).choice(count, (RESAMPLES, count))]
    )

    def estimates(name: str) -> NDArray[np.float64]:
        """Of (draws, measures)."""
        own = trials[trials["condition"] == name]
        above, below = (
            own[list(columns)].to_numpy(float, na_value=np.nan)[draws].sum(1)
            for columns in zip(*MEASURES.values(), strict=True)
        )
        ratios: NDArray[np.float64] = above / below
        return ratios

    def print_row(title: str, reached: str, values: NDArray[np.float64]) -> None:
        cells = [title, reached]
        for value, low, high in zip(
            values[0], *np.percentile(values[1:], [2.5, 97.5], 0), strict=True
        ):
            cells.append(f"{value:.3g} ({low:.3g} to {high:.3g})" if np.isfinite(value) else "")
        print(f"| {' | '.join(cells)} |")

    print(f"| Condition | Reached | {' | '.join(MEASURES)} |\n|{'---|' * (len(MEASURES) + 2)}")
    # A condition that selects no obstacles, or has no collision, leaves some cells empty.
    with np.errstate(all="ignore"):
        for name in CONDITIONS:
            reached = (trials.loc[trials["condition"] == name, "outcome"] == "completed").sum()
            print_row(f"`{name}`", f"{reached} of {count}", estimates(name))
        for other in ("smart_k3", "edges"):
            print_row(f"`guided` / `{other}`", "", estimates("guided") / estimates(other))
    print(trials.pivot_table("mishaps", "scenario", "condition").round(2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="a folder for all that is made")
    parser.add_argument("--first-seed", type=int, default=3000)
    parser.add_argument("--places", type=int, default=200)
    arguments = parser.parse_args()
    folder = arguments.out
    folder.mkdir(parents=True, exist_ok=True)
    for name in CONDITIONS:
        write_condition(name, folder)
    conditions = [f"--condition={name}.json" for name in CONDITIONS]
    training = [sys.executable, "-m", "phosnav.participant", *conditions, "--out", "walkers"]
    subprocess.run(training, cwd=folder, check=True)
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.places)
    walk_all(folder, seeds)
    print_table(scored_trials(folder, seeds))


if __name__ == "__main__":
    main()
