"""Walks generated streets with the simulated participant, and prints the table of docs/guidance.md.

Each street has its own participant, who walks it under every condition. Streets with an even seed
have traffic. Trials that are in the folder already are not walked again.
"""

import argparse
import csv
import json
import os
import random
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Trial = dict[str, str]
RESAMPLES = 10_000
WITHOUT_GOAL = {
    "version": 1,
    "name": "guided_no_goal",
    "scene": {"guided": {"uses_goal": False}},
    "prosthesis": {},
}
CONDITIONS = ["guided", "guided_no_goal", "smart_k3", "smart_k1", "edges", "blind"]


def total(trials: list[Trial], column: str) -> float:
    return sum(float(trial[column]) for trial in trials)


MEASURES: dict[str, Callable[[list[Trial]], float]] = {
    "Collisions per trial": lambda trials: total(trials, "collisions") / len(trials),
    "Time (s)": lambda trials: total(trials, "duration_s") / len(trials),
    "Changes a minute": lambda trials: (
        60 * total(trials, "shown_changes") / total(trials, "duration_s")
    ),
    "Shown in time (%)": lambda trials: (
        100 * total(trials, "course_obstacles_shown") / max(total(trials, "course_obstacles"), 1)
    ),
    "Flash-limited (%)": lambda trials: (
        100 * total(trials, "flash_limited_frames") / total(trials, "shown_frames")
    ),
}


def with_interval(statistic: Callable[[list[int]], float], streets: int) -> str:
    """A statistic of some streets, with a 95% percentile bootstrap over them."""
    rng, every = random.Random(0), list(range(streets))
    try:
        value = statistic(every)
    except ValueError:  # The condition leaves the column empty.
        return ""
    values = sorted(statistic(rng.choices(every, k=streets)) for _ in range(RESAMPLES))
    return f"{value:.3g} ({values[RESAMPLES // 40]:.3g} to {values[-RESAMPLES // 40]:.3g})"


def cell(measure: str, trials: list[Trial], over: list[Trial] | None = None) -> str:
    def statistic(streets: list[int]) -> float:
        value = MEASURES[measure]([trials[street] for street in streets])
        if over is None:
            return value
        return value / max(MEASURES[measure]([over[street] for street in streets]), 1e-9)

    return with_interval(statistic, len(trials))


def print_table(trials: dict[str, list[Trial]]) -> None:
    rows = [["Condition", "Reached", *MEASURES, "Most lit"], ["---"] * (len(MEASURES) + 3)]
    for name, own in trials.items():
        reached = sum(trial["outcome"] == "completed" for trial in own)
        lit = [float(trial["active_share_max"]) for trial in own if trial["active_share_max"]]
        cells = [cell(measure, own) for measure in MEASURES]
        rows.append([name, f"{reached} of {len(own)}", *cells, f"{max(lit):.0%}" if lit else ""])
    pairs = [("guided", "smart_k3"), ("guided", "edges"), ("smart_k3", "blind"), ("edges", "blind")]
    for first, second in (pair for pair in pairs if set(pair) <= set(trials)):
        ratios = [cell(measure, trials[first], trials[second]) for measure in list(MEASURES)[:3]]
        rows.append([f"{first} / {second}", "", *ratios, "", "", ""])
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


def finished_trials(folder: Path) -> dict[tuple[str, str], Trial]:
    if not (folder / "trials.csv").exists():
        return {}
    with (folder / "trials.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["outcome"] in ("completed", "timeout")]
    return {(row["participant"], row["condition"]): row for row in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="a folder for streets and trials")
    parser.add_argument("--first-seed", type=int, default=2001)
    parser.add_argument("--streets", type=int, default=30)
    parser.add_argument("--conditions", nargs="+", default=CONDITIONS)
    parser.add_argument("--time-limit-s", default="360")
    parser.add_argument("--walker", type=Path, help="a folder of learned participants")
    arguments = parser.parse_args()
    out, first = arguments.out, arguments.first_seed
    out.mkdir(parents=True, exist_ok=True)
    (out / "guided_no_goal.json").write_text(json.dumps(WITHOUT_GOAL))
    seeds, done = range(first, first + arguments.streets), finished_trials(out)

    walker = arguments.walker.resolve() if arguments.walker else "percept"

    def phosnav(words: str, *last: str) -> None:
        subprocess.run(["phosnav", *words.split(), *last], cwd=out, check=True)

    def walk(seed: int) -> None:
        phosnav(f"generate --seed {seed} --out {seed}.json {'' if seed % 2 else '--traffic'}")
        for name in (name for name in arguments.conditions if (f"S{seed}", name) not in done):
            condition = f"{name}.json" if (out / f"{name}.json").exists() else name
            phosnav(
                f"walk {seed}.json --condition {condition} --out . --headless"
                f" --seed {seed} --participant S{seed} --time-limit-s {arguments.time_limit_s}",
                f"--walker={walker}",
            )

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(walk, seeds))
    done = finished_trials(out)
    print_table({name: [done[f"S{seed}", name] for seed in seeds] for name in arguments.conditions})


if __name__ == "__main__":
    main()
