"""Has the shipped participant walk the main paper's conditions, and prints both sets of means."""

import argparse
from itertools import product
from pathlib import Path

import pandas
import walking

import phosnav

# The means of Tables 3 and 6 of Abdellatif et al.
PEOPLE = pandas.DataFrame(
    {"collisions": [1.00, 1.96, 4.39, 3.60], "duration_s": [33.02, 118.93, 134.96, 109.02]},
    index=["normal", "edges", "smart_k1", "smart_k3"],
)
TIME_LIMIT_S = 360
# On three layouts, these make as many walks under each condition as the paper has.
PARTICIPANTS = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="+", help="their layouts, after phosnav import")
    parser.add_argument("--out", type=Path, required=True, help="a folder for all that is made")
    parser.add_argument("--participants", type=int, default=PARTICIPANTS)
    arguments = parser.parse_args()
    folder = arguments.out
    folder.mkdir(parents=True, exist_ok=True)
    for name in PEOPLE.index:
        # The street itself is seen without a camera, so it has no rate to lower.
        write = walking.write if name == "normal" else walking.write_condition
        write(folder, name, phosnav.Condition(name).to_dict())
    layouts = {f"layout_{number}": it for number, it in enumerate(arguments.scenarios, 1)}
    for name, scenario in layouts.items():
        walking.write(folder, name, phosnav.Scenario(scenario).to_dict())

    walks = product(range(arguments.participants), layouts, PEOPLE.index)
    trials = walking.walk(folder, [walking.Walk(*it) for it in walks], "learned", TIME_LIMIT_S)
    for measure in PEOPLE.columns:
        table = trials.groupby("condition")[measure].agg(["mean", "sem"]).loc[PEOPLE.index]
        print(table.assign(people=PEOPLE[measure]).rename_axis(measure).round(2))
    print(f"Timeouts: {(trials['outcome'] == 'timeout').sum()} of {len(trials)}")


if __name__ == "__main__":
    main()
