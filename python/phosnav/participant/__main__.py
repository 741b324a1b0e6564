"""Trains simulated participants for the conditions of a study, or for those that are named."""

import argparse
import sys
import time
from pathlib import Path

from .. import _native
from ..conditions import Condition
from .learning import as_onnx, learn
from .practice import practise

USUAL_MINUTES = 60


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m phosnav.participant", description=__doc__)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("study", nargs="?", help="a study file, or a bundled name")
    what.add_argument(
        "--condition", action="append", metavar="C", help="a condition, with the usual settings"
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


def train(practice: _native.Practice, seed: int, minutes: float, folder: Path) -> None:
    """Adds one network to the folder, unless it is there from a run that was stopped."""
    path = folder / practice.file_name(seed)
    if path.exists():
        print(f"{path.name} is there already", file=sys.stderr)
        return
    started_s = time.monotonic()
    schooled = learn(practise(practice, seed, minutes), practice.width_deg, seed)
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(as_onnx(schooled.participant))
    unfinished.replace(path)
    print(
        f"{path.name}: its distances are {schooled.distance_error_m:.2f} m out on average; "
        f"it took {time.monotonic() - started_s:.0f} s",
        file=sys.stderr,
    )


def main() -> None:
    given = arguments()
    try:
        if given.study:
            practices = _native.Practice.of_study(given.study, given.allow_python)
        else:
            conditions = [Condition(it, allow_python=given.allow_python) for it in given.condition]
            practices = [_native.Practice(condition._native, "{}") for condition in conditions]
        if not practices:
            raise ValueError(f"{given.study} has no walks")
        given.out.mkdir(parents=True, exist_ok=True)
        for seed in given.seed or [0]:
            for practice in practices:
                train(practice, seed, given.minutes, given.out)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
