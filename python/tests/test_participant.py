import itertools
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import field, rows, run, write

import phosnav
from phosnav.environment import WalkEnv

torch = pytest.importorskip("torch")
from phosnav.participant import boldness, eye, memory, planner  # noqa: E402

DEPTH = {
    "version": 1,
    "name": "near/far",
    "scene": "depth",
    "prosthesis": {"encoder": "mean"},
    "camera": {"size_px": 64},
    "update_rate_hz": 10,
}
WALK = "walk s.json --headless --walker walkers --out r --condition"
STUDY = {"version": 1, "name": "s", "conditions": ["c.json", "blind"], "scenarios": ["s.json"]}


def wall(x_m, z_m, width_m):
    return {"kind": "wall", "x_m": x_m, "z_m": z_m, "width_m": width_m, "length_m": 0.3}


def train(line):
    command = [sys.executable, "-m", "phosnav.participant", *line.split()]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    write(folder / "c.json", DEPTH)
    write(folder / "s.json", field(1))
    write(folder / "study.json", STUDY | {"repetitions": 1})
    done = train(f"{folder}/study.json --out {folder}/walkers --minutes 12")
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture
def lab(trained):
    shutil.copytree(trained, ".", dirs_exist_ok=True)


def test_it_goes_round_what_it_sees_and_walks_into_what_it_does_not(lab):
    write("s.json", field(12, [{"class": "car", "x_m": 0, "z_m": -9, "heading_deg": 90}]))
    for seed in range(3):
        run(f"{WALK} c.json --seed {seed} --time-limit-s 60")
    trials = phosnav.Results("r").trials
    assert (trials["outcome"] == "completed").all() and trials["simulated"].all()
    assert (trials["collisions"] > 0).sum() <= 1

    # A blind walker who veers can miss a car by luck, but not this.
    write("s.json", field(18) | {"structures": [wall(0, -5, 30)]})
    for condition, seed in itertools.product(["c.json", "blind"], range(3)):
        run(f"{WALK} {condition} --seed {seed} --time-limit-s 9")
    trials = phosnav.Results("r").trials[3:].set_index("condition")
    has_collided = (trials["collisions"] > 0).groupby("condition").sum()
    assert has_collided["near/far"] <= 1 and has_collided["blind"] >= 2

    samples = phosnav.Trial("r/simulated/trial-01").samples
    assert (samples.query("time_s < 0.2")[["x_m", "z_m"]] == 0).all(axis=None), "it has to react"
    turns_deg = np.diff(np.unwrap(samples["heading_deg"], period=360))
    # The fastest turn of the body, and the fastest scan about that.
    assert np.abs(turns_deg).max() * 90 < 90 + 16 * 2 * np.pi * 0.5 + 2


def test_a_study_is_walked_by_one_set_of_participants(lab):
    simulate = "study simulate study.json --out r --participants"
    run(f"{simulate} 1 --walker walkers")
    assert "other simulated participants" in run(f"{simulate} 2", status=1)
    run(f"{simulate} 2 --walker walkers")
    assert [row["outcome"] for row in rows("r/trials.csv")] == ["completed"] * 4
    manifest = json.loads(Path("r/P02/trial-01/manifest.json").read_text())
    assert manifest["walker"] == "learned"
    assert Path("walkers", manifest["equipment"]["walker"]["name"]).exists()
    run("analyze r --out report")
    assert "had practised each condition" in Path("report/report.html").read_text()


def test_it_walks_only_under_what_it_has_practised(lab):
    write("zoomed.json", DEPTH | {"zoom": 2})
    for line in (f"{WALK} zoomed.json", f"{WALK} c.json --window-deg 30"):
        assert "has not practised near/far" in run(line, status=1)
    write("renamed.json", DEPTH | {"name": "other", "update_rate_hz": 30})
    run(f"{WALK} renamed.json")
    assert "is there already" in train("study.json --out walkers").stderr
    assert train("missing.json --out walkers").stderr.startswith("error: missing.json")


def first_lesson(scenario):
    env = WalkEnv(scenario=scenario, condition="blind")
    env.reset(seed=0)
    return planner.lesson(env)


def test_the_planner_goes_round_the_open_end_of_a_wall():
    lesson = first_lesson(field(9) | {"structures": [wall(-2.5, -2, 6)]})
    # The wall's near corner is 0.5 m to the right and 1.85 m ahead, and the berth is 0.45 m.
    assert planner.WAYS_DEG[lesson.gains_m.argmax()] == 30 and not lesson.should_wait


def test_the_planner_waits_for_what_crosses_its_way_but_not_for_what_would_strike_it():
    def should_wait(kind, from_m, to_m):
        way = {"waypoints": [to_m], "speed_mps": 3, "then": "stop", "brakes": False}
        mover = {"class": kind, **from_m, "heading_deg": 90, "movement": way}
        return first_lesson(field(9, [mover])).should_wait

    assert should_wait("car", {"x_m": -4, "z_m": -2.4}, {"x_m": 25, "z_m": -2.4})
    assert not should_wait("person", {"x_m": 0, "z_m": -5}, {"x_m": 0, "z_m": 25})


def test_what_was_felt_stays_in_its_place_as_the_walker_moves_and_turns():
    recall = memory.Memory(30)
    maps = torch.zeros(1, memory.MAPS, memory.MAP_CELLS, memory.MAP_CELLS)
    nothing = torch.full((1, eye.RANGES, 16), -30.0)
    maps = recall(maps, nothing, torch.tensor([[0.0, 1.0]]), torch.zeros(1, 3))
    # One metre back, and a quarter turn to the right: it now lies to the left.
    felt = recall(maps, nothing, torch.zeros(1, 2), torch.tensor([[0.0, -1.0, 90.0]]))[0, 1]
    place_m = [
        float((felt * at_m).sum() / felt.sum()) for at_m in (recall.right_m, recall.forward_m)
    ]
    assert place_m == pytest.approx([-1 - memory.FELT_AT_M, 0], abs=0.02)


def test_the_way_out_of_a_dead_end_is_back():
    recall = memory.Memory(30)
    right_m, forward_m = recall.right_m, recall.forward_m
    is_within = (right_m.abs() < 1.5) & (forward_m < 1.5)
    is_wall = (right_m.abs() < 2) & (forward_m > -1.5) & (forward_m < 2) & ~is_within
    maps = torch.stack([0 * right_m, is_wall.float(), 0 * right_m])[None]
    [detours_m] = memory.Detours()(maps, torch.tensor([[0.0, 1.0]]))
    assert detours_m.min() > 2 and 120 <= planner.WAYS_DEG[detours_m.argmin()] <= 240


@pytest.mark.parametrize("distance_m", [3, 12])
def test_the_goals_distance_is_told_from_its_cue_while_the_head_turns(distance_m):
    kept = torch.zeros(1, boldness.KEPT_VALUES)
    # The walker goes round the goal in steps of 0.2 m, and the head turns 7 degrees at each.
    step_rad = 0.2 / distance_m
    turn_rad = np.radians(7)
    for glance in range(30):
        bearing_rad = -glance * (step_rad + turn_rad)
        way_rad = bearing_rad + step_rad / 2 + turn_rad + np.pi / 2
        goal = torch.tensor([[np.sin(bearing_rad), np.cos(bearing_rad)]])
        moved = torch.tensor([[0.2 * np.sin(way_rad), 0.2 * np.cos(way_rad), 7]])
        nearness_per_m, kept = boldness.goal_nearness_per_m(goal, moved, kept)
    assert 1 / float(nearness_per_m) == pytest.approx(distance_m, rel=0.02)


def test_the_shipped_participant_walks_round_a_car_that_it_would_hit_blind():
    write("s.json", field(12, [{"class": "car", "x_m": 0, "z_m": -9, "heading_deg": 90}]))
    for condition in ("normal_matched", "guided", "blind"):
        run(f"walk s.json --headless --walker learned --out r --condition {condition}")
    trials = phosnav.Results("r").trials
    assert list(trials["collisions"] > 0) == [False, False, True]
    assert (trials["outcome"][:2] == "completed").all()
    write("c.json", DEPTH)
    refusal = run("walk s.json --headless --walker learned --out r --condition c.json", status=1)
    assert "has not practised near/far" in refusal
