"""Trains simulated participants for the conditions of a study, or for those that are named."""

import argparse
import sys
from pathlib import Path

from .training import practices, train

USUAL_MINUTES = 60


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m phosnav.participant", description=__doc__)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("study", nargs="?", help="a study file, or a bundled name")
    what.add_argument(
        "--condition", action="append", metavar="C", help="a condition, with the default settings"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for --walker")
    parser.add_argument(
        "--seed", type=int, action="append", metavar="N", help="one for each participant; 0 if none"
    )
    parser.add_argument(
        "--minutes",
        type=float,
        default=USUAL_MINUTES,
        metavar="M",
        help="of simulated walking under each condition (default: %(default)s)",
    )
    parser.add_argument("--allow-python", action="store_true", help="run conditions' Python")
    given = parser.parse_args()
    if not 0.1 <= given.minutes <= 1000:
        parser.error("--minutes must be from 0.1 to 1000")
    if not all(0 <= seed < 2**32 for seed in given.seed or []):
        parser.error(f"--seed must be from 0 to {2**32 - 1}")
    return given


def main() -> None:
    given = arguments()
    try:
        if not practices(given):
            raise ValueError(f"{given.study} has no walks")
        given.out.mkdir(parents=True, exist_ok=True)
        for seed in given.seed or [0]:
            train(given, seed)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
