"""Times the Python package beside the same work in Rust, and its environment beside others.

The peers need `pip install miniworld vizdoom` and a display: xvfb-run python time_python.py
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import phosnav

ID = "phosnav/Walk-v0"
SMALL_CAMERA = {"scene": "camera", "prosthesis": {"encoder": "mean"}, "camera": {"size_px": 70}}
WALK = {"scenario": "street_b", "condition": SMALL_CAMERA, "observation_px": 70}
STEPS_IN_A_ROUND = 2000
ROUNDS = 7
WORLDS = 16

# Takes some random steps.
Stepper = Callable[[int], None]


def stepper(env: gymnasium.Env[Any, Any]) -> Stepper:
    env.action_space.seed(0)
    env.reset(seed=0)

    def step(count: int) -> None:
        for _ in range(count):
            *_, terminated, truncated, _ = env.step(env.action_space.sample())
            if terminated or truncated:
                env.reset()

    return step


def vector_stepper() -> Stepper:
    envs = gymnasium.make_vec(ID, WORLDS, **WALK)  # type: ignore[arg-type]
    envs.action_space.seed(0)
    envs.reset(seed=0)

    def step(count: int) -> None:
        for _ in range(count // WORLDS):
            envs.step(envs.action_space.sample())

    return step


def doom_stepper() -> Stepper:
    import vizdoom

    game = vizdoom.DoomGame()
    game.load_config(str(Path(vizdoom.scenarios_path) / "my_way_home.cfg"))
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    game.set_depth_buffer_enabled(True)
    game.set_window_visible(False)
    game.init()
    actions = np.random.default_rng(0).integers(0, 2, (997, game.get_available_buttons_size()))

    def step(count: int) -> None:
        for index in range(count):
            if game.is_episode_finished():
                game.new_episode()
            game.get_state()
            game.make_action(actions[index % len(actions)].tolist())

    return step


def cpu_s() -> float:
    """The CPU time of this process and of its running children, of which ViZDoom's game is one."""
    lists = Path("/proc/self/task").glob("*/children")
    children = [child for path in lists for child in path.read_text().split()]
    threads = [path for child in children for path in Path("/proc", child).glob("task/*/schedstat")]
    return time.process_time() + sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def time_environments() -> None:
    import miniworld  # noqa: F401

    make: Callable[..., gymnasium.Env[Any, Any]] = partial(gymnasium.make, ID)
    steppers = {
        "MiniWorld's Sidewalk": stepper(gymnasium.make("MiniWorld-Sidewalk-v0")),
        "ViZDoom": doom_stepper(),
        "phosnav": stepper(make(**WALK)),
        f"phosnav, {WORLDS} worlds": vector_stepper(),
        "phosnav, with the camera observed": stepper(make(**WALK, observe=["camera"])),
    }
    cpu_rates: dict[str, list[float]] = {name: [] for name in steppers}
    wall_rates: dict[str, list[float]] = {name: [] for name in steppers}
    for _ in range(ROUNDS):
        for name, step in steppers.items():
            started_cpu_s = cpu_s()
            started_s = time.perf_counter()
            step(STEPS_IN_A_ROUND)
            wall_rates[name].append(STEPS_IN_A_ROUND / (time.perf_counter() - started_s))
            cpu_rates[name].append(STEPS_IN_A_ROUND / (cpu_s() - started_cpu_s))
    peer = statistics.median(cpu_rates["MiniWorld's Sidewalk"])
    for name in steppers:
        rate = statistics.median(cpu_rates[name])
        print(
            f"{name}: {rate:.0f} steps a CPU second, {rate / peer:.2f} times MiniWorld; "
            f"{statistics.median(wall_rates[name]):.0f} a second"
        )


def time_calls() -> None:
    """Sets the time of whole calls beside the part that the pipeline spent on them in Rust."""
    env = gymnasium.make(ID, scenario="street_b", observe=["camera", "depth_m"], observation_px=256)
    env.reset(seed=0)
    frames = [env.step([1, 0, 0, 0])[0] for _ in range(300)]
    for name in ("direct", "edges", "smart_k3"):
        pipeline = phosnav.Pipeline(name)
        calls_ms = []
        ratios = []
        for frame in frames:
            started_s = time.perf_counter()
            stages = pipeline.step(frame["camera"], frame["depth_m"])
            calls_ms.append(1000 * (time.perf_counter() - started_s))
            ratios.append(calls_ms[-1] / stages.pipeline_ms)
        call_ms = statistics.median(calls_ms)
        print(f"{name}: {call_ms:.3f} ms a call, {statistics.median(ratios):.3f} times Rust's")


def watch_memory(steps: int) -> None:
    step = stepper(gymnasium.make(ID, **WALK))  # type: ignore[arg-type]
    for tenth in range(1, 11):
        step(steps // 10)
        [line] = [it for it in Path("/proc/self/status").read_text().splitlines() if "VmRSS" in it]
        print(
            f"after {tenth * steps // 10} steps: {int(line.split()[1]) / 1024:.0f} MB", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", type=int, metavar="STEPS", help="watch the memory instead")
    steps = parser.parse_args().memory
    if steps:
        watch_memory(steps)
    else:
        time_calls()
        time_environments()


if __name__ == "__main__":
    main()
