import hashlib
import math
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from PIL import Image
from support import field, rows, run, wait_for, window, write

import phosnav

RGB = np.zeros((256, 256, 3), np.uint8)
WALK = "walk s.json --condition c.json --headless --out r"
TRIAL = "r/simulated/trial-01"
BIN = {"class": "garbage", "x_m": 0.5, "z_m": -4}
# Leaves a mark whenever it is so much as loaded.
MARKING = "open('ran', 'w').close()\n\ndef own(shapes):\n    return 255 - shapes\n"


def condition(*filters, **keys):
    return {"scene": "camera", "filters": list(filters), "prosthesis": {}, **keys}


def write_condition(source, *inputs, **keys):
    write("own.py", source)
    own = {"file": "own.py", "inputs": inputs or ["shapes"]}
    write("c.json", {"version": 1, "name": "own", **condition(own, **keys)})
    write("s.json", field(0.5, [BIN]))


def test_a_filter_is_told_what_lies_before_the_camera():
    seen = {}

    def spy(colour, depth_m, labels, objects, pose, gaze_deg, goal_bearing_deg, time_s):
        seen.update(locals())
        return colour

    env = gymnasium.make("phosnav/Walk-v0", scenario=field(9, [BIN]), condition=condition(spy))
    env.reset(seed=0)
    env.step([0, 0, 0, 0])

    assert seen["colour"].shape == (128, 118, 3) and seen["depth_m"].shape == (128, 118)
    # The crop's last row looks down by 127.5 pixels of a camera whose 128 span 30 degrees.
    ground_m = 1.65 / (math.tan(math.radians(30)) * 127.5 / 128)
    assert seen["depth_m"][-1, 0] == pytest.approx(ground_m, abs=0.01)
    assert phosnav.LABELS[seen["labels"][-1, 0]] == "walkway"
    [found] = seen["objects"]
    assert found.label == "garbage" and 3.5 < found.distance_m < 4
    is_bin = seen["labels"] == phosnav.LABELS.index("garbage")
    assert is_bin[found.pixels].sum() == is_bin.sum() > 500
    assert found.box_px[0] > 59, "the bin is to the right"
    assert np.allclose(seen["pose"], [0, 1.65, 0, 0, 0, 0], atol=1e-5)
    assert (seen["goal_bearing_deg"], *seen["gaze_deg"]) == (0, 0, 0)
    assert seen["time_s"] == pytest.approx(1 / 30)


def test_a_filter_can_follow_the_eye_without_the_true_geometry():
    looks_left = condition(lambda gaze_deg: np.full((8, 8), gaze_deg[0] < 0), gaze="live")
    stages = phosnav.Pipeline(looks_left).step([RGB, RGB], gaze_deg=[[-5, 0], [5, 0]])
    assert list(stages.shapes[:, 0, 0]) == [255, 0]


def count(state):
    state["frames"] = state.get("frames", 0) + 1
    return np.full((4, 4), state["frames"], np.uint8)


class Count:
    frames = 0

    def __call__(self):
        self.frames += 1
        return np.full((4, 4), self.frames, np.uint8)


@pytest.mark.parametrize("counter", [count, Count, Count()])
def test_memory_lasts_until_a_reset_and_is_never_shared(counter):
    shared = phosnav.Condition(condition(counter))
    first, second = phosnav.Pipeline(shared), phosnav.Pipeline(shared)
    assert list(first.step([RGB] * 3).shapes[:, 0, 0]) == [1, 2, 3]
    assert second.step(RGB).shapes[0, 0] == 1
    first.reset()
    assert first.step(RGB).shapes[0, 0] == 1


def test_amplitudes_take_the_encoders_place_and_are_rounded_to_levels():
    def left(electrodes_um):
        return 0.45 * (electrodes_um[:, 0] < 0)

    pipeline = phosnav.Pipeline(condition(left, prosthesis={"encoder": "filter", "levels": 4}))
    assert np.array_equal(pipeline.step(RGB).amplitudes, 0.5 * (pipeline.positions_um[:, 0] < 0))
    with pytest.raises(ValueError, match='"encoder": "filter"'):
        phosnav.Pipeline(condition(left)).step(RGB)
    with pytest.raises(ValueError, match="must give 378 amplitudes"):
        phosnav.Pipeline(condition(count, prosthesis={"encoder": "filter"})).step(RGB)


@pytest.mark.parametrize(
    ("own", "kind", "words"),
    [
        (lambda shapes: None, TypeError, "returned None"),
        (lambda shapes: shapes + 2.0, ValueError, "holds 2; expected 0 to 1"),
        (lambda shapes: shapes * np.nan, ValueError, "holds NaN"),
        (lambda shapes: shapes.astype(int), TypeError, "int64; expected uint8"),
        (lambda shapes: shapes.T, ValueError, r"expected \(height, width\)"),
        (lambda depth: depth, TypeError, "missing a required argument: 'depth'"),
        (lambda labels: labels, ValueError, "takes labels, which these frames do not have"),
        (lambda: {}["mine"], KeyError, "mine"),
    ],
)
def test_a_filters_mistake_is_named(own, kind, words):
    with pytest.raises(kind, match=words):
        phosnav.Pipeline(condition(own)).step(RGB)


def test_nobody_elses_code_runs_without_leave():
    write_condition(MARKING)
    study = {"version": 1, "name": "s", "conditions": ["c.json", "blind"], "scenarios": ["s.json"]}
    write("study.json", study | {"repetitions": 1})
    run("study simulate study.json --participants 2 --out done --allow-python")
    Path("ran").unlink()

    trial = next(row for row in rows("done/trials.csv") if row["condition"] == "own")
    folder = f"done/{trial['participant']}/trial-0{trial['trial']}"
    assert "were not tried" in run("check c.json")
    assert "were not tried" in run("check study.json")
    run("study plan study.json --participants 2")
    run("analyze done --out report")
    run("export done --bids --out bids")
    run(f"replay {folder} --out walk.mp4")
    assert phosnav.Trial(folder).amplitudes.to_numpy().any()
    Image.fromarray(RGB).save("black.png")
    for line in [
        WALK,
        "render black.png --condition c.json --out seen.png",
        "study run study.json --participant P01 --out people",
        "study simulate study.json --participants 2 --out again",
        f"replay {folder} --condition c.json --look realistic --out walk.mp4",
    ]:
        assert "own.py is Python" in run(line, status=1)
    with pytest.raises(PermissionError, match="allow_python=True"):
        phosnav.Pipeline("c.json")
    with pytest.raises(PermissionError):
        gymnasium.make("phosnav/Walk-v0", condition="c.json")
    assert not Path("ran").exists()

    run("render black.png --condition c.json --out seen.png --allow-python")
    assert np.asarray(Image.open("seen.png")).mean() > 128 and Path("ran").exists()


def test_a_trial_keeps_the_source_and_replays_alike_with_it_and_without():
    write_condition(MARKING)
    run(f"{WALK} --allow-python")
    Path("own.py").unlink()
    sha256 = hashlib.sha256(MARKING.encode()).hexdigest()
    assert phosnav.Trial(TRIAL).manifest["condition"]["sha256"] == {"own.py": sha256}
    assert Path("r/_models", sha256).read_text() == MARKING
    run(f"replay {TRIAL} --out without.mp4")
    run(f"replay {TRIAL} --out with.mp4 --allow-python")
    assert Path("with.mp4").read_bytes() == Path("without.mp4").read_bytes()


FAILING = "def own(shapes, time_s):\n    if time_s > 0.2:\n        1 / 0\n    return shapes\n"


def assert_interrupted(folder):
    assert rows("r/trials.csv")[0]["outcome"] == "interrupted"
    detail = phosnav.Trial(folder).events["detail"].iloc[-1]
    assert all(part in detail for part in ["own.py", "line 3", "1 / 0", "ZeroDivisionError"])


def test_an_exception_interrupts_a_headless_trial_with_its_traceback():
    write_condition(FAILING, "shapes", "time_s")
    assert "ZeroDivisionError" in run(f"{WALK} --allow-python", status=1)
    assert_interrupted(TRIAL)


def test_an_exception_interrupts_a_live_trial_with_its_traceback():
    write_condition(FAILING, "shapes", "time_s")
    with window("walk s.json --condition c.json --out r --allow-python") as (program, _):
        assert program.wait(180) == 1
    assert_interrupted("r/anonymous/trial-01")


def test_a_filter_that_hangs_holds_up_no_display_frame():
    source = "import os\n\ndef own(shapes, time_s):\n"
    source += "    while time_s > 0.2 and not os.path.exists('go'):\n        pass\n"
    write_condition(source + "    return shapes\n", "shapes", "time_s")
    trial = "r/anonymous/trial-01"
    line = "walk s.json --condition c.json --out r --time-limit-s 4 --allow-python"
    with window(line) as (program, _):
        wait_for(lambda: any(float(row["time_s"]) > 1.5 for row in rows(f"{trial}/samples.csv")))
        assert all(float(row["time_s"]) <= 0.2 for row in rows(f"{trial}/frames.csv"))
        write("go", "")
        assert program.wait(180) == 0
    assert int(rows("r/trials.csv")[0]["dropped_frames"]) > 30


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_network_gets_by_name_what_python_gets():
    torch = pytest.importorskip("torch")
    shapes = {"depth_m": (1, 1, 128, 118), "labels": (1, 1, 128, 118), "objects": (1, 3, 7)}
    shapes |= {"pose": (1, 6), "time_s": (1, 1), "colour": (1, 3, 128, 118)}

    class Shares(torch.nn.Module):
        def forward(self, depth_m, labels, objects, pose, time_s, colour):
            nearest = objects[0, 0]
            shares = [depth_m.min() / 9, labels.mean() / 9, pose[0, 1] / 9, time_s[0, 0]]
            shares += [colour[0, 2].mean(), nearest[0], nearest[5] / 9, nearest[6] / 9]
            return torch.stack(shares)[None]

    def shares(depth_m, labels, objects, pose, time_s, colour):
        nearest = objects[0]
        shares = [depth_m.min() / 9, labels.mean() / 9, pose[1] / 9, time_s]
        shares += [colour[..., 2].mean() / 255, nearest.box_px[0] / 118]
        return [*shares, phosnav.LABELS.index(nearest.label) / 9, nearest.distance_m / 9]

    examples = tuple(torch.zeros(shape) for shape in shapes.values())
    torch.onnx.export(Shares(), examples, "own.onnx", input_names=list(shapes), dynamo=False)
    implant = {"implant": {"grid": {"columns": 4, "rows": 2}}, "encoder": "filter", "levels": 255}
    amplitudes = []
    for own in (shares, "own.onnx"):
        keys = {"scenario": field(9, [BIN]), "condition": condition(own, prosthesis=implant)}
        env = gymnasium.make("phosnav/Walk-v0", observe=["amplitudes"], **keys)
        env.reset(seed=0)
        amplitudes.append(env.step([0, 0, 0, 0])[0]["amplitudes"])
    assert amplitudes[0].all() and np.allclose(*amplitudes, atol=1.1 / 255)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("names", "words"),
    [(["shapes", "depth"], 'has the input "depth"'), (["shapes", "state"], "called next_state")],
)
def test_a_network_that_cannot_be_fed_is_refused_at_once(names, words):
    torch = pytest.importorskip("torch")

    class Sum(torch.nn.Module):
        def forward(self, first, second):
            return first + second

    examples = (torch.zeros(1, 1, 8, 8), torch.zeros(1, 1, 8, 8))
    torch.onnx.export(Sum(), examples, "own.onnx", input_names=names, dynamo=False)
    with pytest.raises(ValueError, match=words):
        phosnav.Pipeline(condition("own.onnx"))
