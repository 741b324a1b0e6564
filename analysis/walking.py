"""Trains learned participants and has them walk, in a folder that holds the conditions and places.

Whatever is in the folder already is not trained or walked again.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pandas

import phosnav

# A learned participant glances only five times a second, so more frames would only take longer.
RATE_HZ = 10


class Walk(NamedTuple):
    """One trial. Its seed makes the simulated participant, and names them."""

    seed: int
    scenario: str
    condition: str


def write(folder: Path, name: str, keys: Mapping[str, object]) -> None:
    """Saves a scenario or a condition under a name."""
    (folder / f"{name}.json").write_text(json.dumps({**keys, "name": name}))


def write_condition(folder: Path, name: str, keys: Mapping[str, object]) -> None:
    write(folder, name, {"version": 1, **keys, "update_rate_hz": RATE_HZ})


def train(folder: Path, conditions: Iterable[str]) -> str:
    """Trains one participant, and returns what `--walker` takes."""
    named = [f"--condition={name}.json" for name in conditions]
    command = [sys.executable, "-m", "phosnav.participant", *named, "--out", "walkers"]
    subprocess.run(command, cwd=folder, check=True)
    return "walkers"


def walk(folder: Path, walks: list[Walk], walker: str, time_limit_s: float) -> pandas.DataFrame:
    """Runs the walks, one on each core, and returns their rows of `trials.csv`."""

    def run(one: Walk) -> None:
        line = f"walk {one.scenario}.json --condition {one.condition}.json --headless --out ."
        line += f" --walker {walker} --seed {one.seed} --participant S{one.seed}"
        line += f" --time-limit-s {time_limit_s}"
        # The software renderer's own threads would only compete with the other walks.
        one_thread = os.environ | {"LP_NUM_THREADS": "0"}
        subprocess.run(["phosnav", *line.split()], cwd=folder, env=one_thread, check=True)

    keys = [(f"S{one.seed}", one.scenario, one.condition) for one in walks]
    done = set(_finished(folder).index) if (folder / "trials.csv").exists() else set()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(run, [one for one, key in zip(walks, keys, strict=True) if key not in done]))
    return _finished(folder).loc[keys].reset_index()


def _finished(folder: Path) -> pandas.DataFrame:
    trials = phosnav.Results(folder).trials
    trials = trials[trials["outcome"].isin(["completed", "timeout"])]
    key = ["participant", "scenario", "condition"]
    # A walk that outlived a stopped run can have been made a second time.
    return trials.drop_duplicates(key).set_index(key)
