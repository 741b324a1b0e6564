"""Has learned participants walk places with traffic and hazards, and compares some conditions.

Each place has its own simulated participant, who walks it under every condition, through a noisy
sensor.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas
import walking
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
    "Time where all three arrived (s)": ("shared_duration_s", "all_arrived"),
    "Shown in time (%)": ("shown_percent", "course_obstacles"),
}


def write_condition(name: str, folder: Path) -> None:
    condition = {
        "scene": CONDITIONS[name],
        "prosthesis": {"implant": "prima"},
        "camera": {"sensor": "realsense_d435"},
    }
    walking.write_condition(folder, name, condition)


def write_scenario(seed: int, folder: Path) -> str:
    layout = LAYOUTS[seed % len(LAYOUTS)]
    scenario = phosnav.Scenario.generate(seed, layout, traffic=layout != "hazards")
    walking.write(folder, f"{layout}_{seed}", scenario.to_dict())
    return f"{layout}_{seed}"


def collisions_while_still(trial: phosnav.Trial) -> int:
    samples = trial.samples
    times_s = trial.events.query("event == 'collision'")["time_s"].to_numpy(float)

    def moved_m(axis: str) -> NDArray[np.float64]:
        before_m = np.interp(times_s - MOMENT_S, samples["time_s"], samples[axis])
        after_m = np.interp(times_s, samples["time_s"], samples[axis])
        return np.asarray(after_m - before_m, np.float64)

    return int((np.hypot(moved_m("x_m"), moved_m("z_m")) < STILL_M).sum())


def scored(trials: pandas.DataFrame, folder: Path) -> pandas.DataFrame:
    results = phosnav.Results(folder)
    places = trials[["participant", "trial", "attempt"]].itertuples(False)
    arrived = trials["outcome"] == "completed"
    all_arrived = arrived.groupby(trials["scenario"]).transform("all")
    return trials.assign(
        walks=1,
        layout=trials["scenario"].str.rpartition("_")[0],
        mishaps=trials["collisions"] + trials["falls"],
        while_still=[collisions_while_still(results.trial(*place)) for place in places],
        all_arrived=all_arrived,
        shared_duration_s=trials["duration_s"] * all_arrived,
        shown_percent=100 * trials["course_obstacles_shown"],
    )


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
        for value, *redrawn in values.T:
            if not np.isfinite(value):
                cells.append("")
                continue
            # A draw of 0 over 0 says nothing, and one of something over 0 stays infinite.
            low, high = np.nanpercentile(redrawn, [2.5, 97.5], method="inverted_cdf")
            cells.append(f"{value:.3g} ({low:.3g} to {high:.3g})")
        print(f"| {' | '.join(cells)} |")

    print(f"| Condition | Reached | {' | '.join(MEASURES)} |\n|{'---|' * (len(MEASURES) + 2)}")
    # A condition that selects no obstacles, or has no collision, leaves some cells empty.
    with np.errstate(all="ignore"):
        for name in CONDITIONS:
            reached = (trials.loc[trials["condition"] == name, "outcome"] == "completed").sum()
            print_row(f"`{name}`", f"{reached} of {count}", estimates(name))
        for other in ("smart_k3", "edges"):
            print_row(f"`guided` / `{other}`", "", estimates("guided") / estimates(other))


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
    walks = []
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.places):
        scenario = write_scenario(seed, folder)
        walks += [walking.Walk(seed, scenario, condition) for condition in CONDITIONS]
    walker = walking.train(folder, CONDITIONS)
    trials = scored(walking.walk(folder, walks, walker, TIME_LIMIT_S), folder)
    is_hazard_lane = trials["layout"] == "hazards"
    parts = {"All": trials, "Traffic": trials[~is_hazard_lane], "Hazards": trials[is_hazard_lane]}
    for title, part in parts.items():
        if not part.empty:
            print(f"\n{title}\n")
            print_table(part)


if __name__ == "__main__":
    main()
