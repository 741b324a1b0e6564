"""The training of one network, from the command's arguments to its file."""

import argparse
import sys
import time

from .. import _native
from ..conditions import Condition
from .learning import as_onnx, learn
from .practice import practise


def practices(given: argparse.Namespace) -> list[_native.Practice]:
    """The ways of seeing that the command names."""
    if given.study:
        return _native.Practice.of_study(given.study, given.allow_python)
    conditions = [Condition(it, allow_python=given.allow_python) for it in given.condition]
    return [_native.Practice(condition._native, "{}") for condition in conditions]


def train(given: argparse.Namespace, index: int, seed: int) -> None:
    """Adds one network to the folder, unless it is there from a run that was stopped."""
    practice = practices(given)[index]
    path = given.out / practice.file_name(seed)
    if path.exists():
        print(f"{path.name} is there already", file=sys.stderr)
        return
    started_s = time.monotonic()
    schooled = learn(practise(practice, seed, given.minutes), practice.width_deg, seed)
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(as_onnx(schooled.participant))
    unfinished.replace(path)
    print(
        f"{path.name}: its distances are {schooled.distance_error_m:.2f} m out on average; "
        f"it took {time.monotonic() - started_s:.0f} s",
        file=sys.stderr,
    )
