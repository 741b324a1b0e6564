"""The training of networks, from the command's arguments to their files."""

import argparse
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import torch

from .. import _native
from ..conditions import Condition
from .learning import as_onnx, learn
from .practice import Walk, practise

# So many conditions share their walks at most, since each one's percepts are kept in memory.
MOST_AT_ONCE = 16


def practices(given: argparse.Namespace) -> list[_native.Practice]:
    """The ways of seeing that the command names."""
    if given.study:
        return _native.Practice.of_study(given.study, given.allow_python)
    conditions = [Condition(it, allow_python=given.allow_python) for it in given.condition]
    return [_native.Practice(condition._native, "{}") for condition in conditions]


def train(given: argparse.Namespace, seed: int) -> None:
    """Adds those of one participant's networks that the folder lacks."""
    named = practices(given)
    for group in _groups(named, _lacking(given, named, seed)):
        started_s = time.monotonic()
        # Mesa 22's software renderer loses memory in a patterned corridor, until its process ends.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            walks = pool.submit(_practise, given, group, seed).result()

        cores = os.cpu_count() or 1
        processes = min(len(group), cores)
        teach = partial(_teach, width_deg=named[group[0]].width_deg, seed=seed)
        threads = (cores // processes,)
        with ProcessPoolExecutor(
            processes, get_context("spawn"), torch.set_num_threads, threads
        ) as pool:
            for index, (onnx, error_m) in zip(group, pool.map(teach, walks), strict=True):
                path = given.out / named[index].file_name(seed)
                unfinished = path.with_suffix(".part")
                unfinished.write_bytes(onnx)
                unfinished.replace(path)
                _say(f"{path.name}: its distances are {error_m:.2f} m out on average")
        _say(f"That took {time.monotonic() - started_s:.0f} s.")


def _lacking(given: argparse.Namespace, named: list[_native.Practice], seed: int) -> list[int]:
    """The indices of the practices that have no file yet. Of any that are alike, one counts."""
    lacking = {}
    for index, practice in enumerate(named):
        there = next(given.out.glob(f"*-{practice.key}-seed-{seed}.onnx"), None)
        if there:
            _say(f"{there.name} is there already; delete it to train it again")
        else:
            lacking[practice.key] = index
    return list(lacking.values())


def _groups(named: list[_native.Practice], indices: list[int]) -> list[list[int]]:
    """The indices, in groups that can share their walks."""
    groups: list[list[int]] = []
    for index in indices:
        for group in groups:
            if len(group) < MOST_AT_ONCE and named[index].shares_walks_with(named[group[0]]):
                group.append(index)
                break
        else:
            groups.append([index])
    return groups


def _practise(given: argparse.Namespace, group: list[int], seed: int) -> list[list[Walk]]:
    # A practice cannot be sent to another process, so this one reads them anew.
    named = practices(given)
    return practise([named[index] for index in group], seed, given.minutes)


def _teach(walks: list[Walk], width_deg: float, seed: int) -> tuple[bytes, float]:
    schooled = learn(walks, width_deg, seed)
    return as_onnx(schooled.participant), schooled.distance_error_m


def _say(news: str) -> None:
    print(news, file=sys.stderr)
