import multiprocessing
import pickle
import sys
import threading

import numpy as np
import pytest
from PIL import Image
from support import run

import phosnav

RANDOM = np.random.default_rng(0)
RGB = RANDOM.integers(0, 256, (4, 16, 16, 3), np.uint8).repeat(16, 1).repeat(16, 2)
DEPTH_M = np.full((4, 256, 256), 2, np.float32)


def test_the_lit_half_of_the_picture_drives_that_half_of_the_implant():
    rgb = np.zeros((256, 256, 3), np.uint8)
    rgb[:, :128] = 255
    pipeline = phosnav.Pipeline("direct")
    stages = pipeline.step(rgb)
    x_um = pipeline.positions_um[:, 0] - pipeline.positions_um[:, 0].mean()
    assert (stages.amplitudes[x_um < -100] == 1).all()
    assert (stages.amplitudes[x_um > 100] == 0).all()
    assert stages.percept[128, 64] > 240 and stages.percept[128, 192] == 0
    # The published crop is the bottom centre.
    assert np.array_equal(stages.shapes, rgb[128:, 69:187])


def test_a_photograph_is_seen_as_the_command_renders_it():
    photograph = RGB[0, :160]
    Image.fromarray(photograph).save("photo.png")
    run("render photo.png --condition edges --out seen.png")
    percept = phosnav.Pipeline("edges", photographs=True).step(photograph).percept
    rendered = Image.open("seen.png").convert("L").resize(percept.shape)
    assert percept.std() > 20 and np.abs(np.asarray(rendered, float) - percept).mean() < 2


def test_a_batch_is_its_frames_in_turn_and_reset_forgets_them():
    pipeline = phosnav.Pipeline({"scene": "camera", "retina": True, "prosthesis": {}})
    batch = pipeline.step(RGB)
    assert not np.array_equal(pipeline.step(RGB[0]).percept, batch.percept[0])
    pipeline.reset()
    assert np.array_equal([pipeline.step(rgb).percept for rgb in RGB], batch.percept)


def test_the_layout_of_an_array_in_memory_changes_nothing():
    pipeline = phosnav.Pipeline("edges")
    flipped = RGB[0, ::-1, :, ::-1]
    expected = pipeline.step(flipped.copy()).amplitudes
    for rgb in (flipped, np.asfortranarray(flipped), Image.fromarray(flipped.copy())):
        assert np.array_equal(pipeline.step(rgb).amplitudes, expected)


@pytest.mark.parametrize("nothing", [0, np.nan, np.inf])
def test_depth_without_a_reading_is_far(nothing):
    depth_m = np.full((256, 256), 0.5)
    depth_m[:, 128:] = nothing
    shapes = phosnav.Pipeline({"scene": "depth", "prosthesis": None}).step(RGB[0], depth_m).shapes
    assert (shapes[:, :59] == 255).all() and (shapes[:, 59:] == 0).all()


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ({"rgb": RGB[0] / 255}, TypeError, "float64; expected uint8"),
        ({"rgb": None}, ValueError, r"\(height, width, 3\)"),
        ({"rgb": RGB[0].T}, ValueError, r"\(3, 256, 256\); expected \(height, width, 3\)"),
        ({"rgb": RGB[:0]}, ValueError, "frames, height"),
        ({"rgb": RGB[0, :0], "depth_m": None}, ValueError, "sides of 1 to 8192"),
        ({"depth_m": None}, ValueError, "needs a frame with depth"),
        ({"depth_m": DEPTH_M}, ValueError, r"expected \(256, 256\)"),
        ({"depth_m": DEPTH_M[0].astype(np.uint16)}, TypeError, "floats, in metres"),
        ({"depth_m": -DEPTH_M[0]}, ValueError, "negative"),
        ({"pose": [0, 0, 0]}, ValueError, r"expected \(6,\)"),
        ({"gaze_deg": [0, np.nan]}, ValueError, "gaze_deg holds NaN"),
        ({"goal_bearing_deg": "north"}, TypeError, "numbers"),
    ],
)
def test_a_wrong_array_is_refused_with_what_was_expected(arguments, kind, words):
    pipeline = phosnav.Pipeline({"scene": "depth", "prosthesis": {}})
    with pytest.raises(kind, match=words):
        pipeline.step(**{"rgb": RGB[0], "depth_m": DEPTH_M[0], **arguments})


def test_a_condition_stays_as_it_was_read():
    keys = {"scene": "camera", "prosthesis": None}
    condition = phosnav.Condition(keys)
    keys["scene"] = "edges"
    copies = [pickle.loads(pickle.dumps(condition))]
    copies.append(phosnav.Pipeline(condition, allow_python=True).condition)
    assert [copy.to_dict()["scene"] for copy in copies] == ["camera", "camera"]


def test_a_wrong_condition_is_refused_with_its_cause():
    with pytest.raises(FileNotFoundError, match="did you mean `edges`"):
        phosnav.Pipeline("edgse")
    with pytest.raises(ValueError, match="zoom"):
        phosnav.Pipeline({"scene": "camera", "prosthesis": None, "zoom": np.float32(99)})
    with pytest.raises(TypeError, match="a name, a path or a dict"):
        phosnav.Pipeline(3)


@pytest.mark.parametrize("name", phosnav.Condition.bundled())
def test_every_bundled_condition_takes_frames_of_any_size(name):
    pipeline = phosnav.Pipeline(name)
    for height, width in [(256, 256), (1, 1), (2, 300), (300, 2), (7, 9), (480, 640)]:
        rgb = RANDOM.integers(0, 256, (height, width, 3), np.uint8)
        depth_m = RANDOM.uniform(0, 9, (height, width))
        try:
            stages = pipeline.step(rgb, depth_m, pose=[0, 1.6, 0, 0, 0, 0], gaze_deg=[0, 0])
            assert stages.percept.size > 0
        except ValueError as error:
            assert "needs" in str(error)


def test_stimulating_with_a_frames_amplitudes_gives_its_percept():
    stages = phosnav.Pipeline("direct").step(RGB)
    pipeline = phosnav.Pipeline("direct")
    assert np.array_equal(pipeline.stimulate(stages.amplitudes), stages.percept)
    with pytest.raises(ValueError, match="holds 2; expected 0 to 1"):
        pipeline.stimulate(np.full(378, 2))


def test_other_threads_run_during_a_step():
    pipeline = phosnav.Pipeline("edges")
    frames = RGB.repeat(50, 0)
    finished = []
    worker = threading.Thread(target=lambda: finished.append(pipeline.step(frames)))
    # With this interval, the worker gives the GIL up only by choice.
    interval_s = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        worker.start()
        was_busy = not finished
        worker.join()
    finally:
        sys.setswitchinterval(interval_s)
    assert was_busy and finished


def brightest(amplitudes):
    return phosnav.Phosphenes(size_px=32)(amplitudes).max()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_worker_does_not_wait_for_its_parents_threads():
    amplitudes = np.ones((4, 378))
    expected = brightest(amplitudes)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(brightest, [amplitudes]).get(60) == expected
