import math
import multiprocessing
import subprocess
import sys
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from PIL import Image
from support import field, rows, run

import phosnav

ID = "phosnav/Walk-v0"
SMALL = {"scene": "camera", "prosthesis": {"encoder": "mean"}, "camera": {"size_px": 70}}
FORWARD = [1, 0, 0, 0]
EVERYTHING = ["camera", "depth_m", "amplitudes", "touch"]


def make(**arguments):
    return gymnasium.make(ID, **{"condition": SMALL, **arguments})


def walk_to_end(env, action=FORWARD):
    rewards = []
    while True:
        _, reward, terminated, truncated, info = env.step(action)
        rewards.append(reward)
        if terminated or truncated:
            return sum(rewards), terminated, info


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "arguments",
    [
        {"scenario": "street_b", "observe": EVERYTHING, "render_mode": "rgb_array"},
        {"layout": "street", "traffic": True, "condition": "smart_k3"},
        {"layout": "corridor", "condition": "normal"},
        {"scenario": phosnav.Scenario.generate(2, "house"), "condition": "blind"},
        {"condition": {**SMALL, "camera": {"size_px": 70, "sensor": "realsense_d435"}}},
    ],
)
def test_gymnasiums_checker_passes(arguments):
    check_env(make(**arguments).unwrapped)


def test_a_straight_walk_earns_its_metres_and_the_arrival():
    env = make(scenario=field(3))
    env.reset(seed=0)
    reward, terminated, info = walk_to_end(env)
    assert terminated and info["outcome"] == "completed"
    assert reward == pytest.approx(3 + 5, abs=0.02)
    # It stood for the display's delay, which is two ticks.
    assert info["completion_time_s"] == pytest.approx(3 / 1.2 + 2 / 90, abs=0.012)
    assert info["path_deviation_max_m"] < 0.01
    with pytest.raises(RuntimeError, match="reset"):
        env.step(FORWARD)


def test_a_collision_is_felt_and_costs_one():
    street = field(9, [{"class": "garbage", "x_m": 0, "z_m": -1.5}])
    env = make(scenario=street, observe=["touch"], settings={"time_limit_s": 3})
    _, before = env.reset(seed=0)
    steps = [env.step(FORWARD) for _ in range(45)]
    assert [steps[0][0]["touch"], steps[-1][0]["touch"]] == [0, 1]
    gained_m = before["remaining_m"] - steps[-1][4]["remaining_m"]
    assert sum(step[1] for step in steps) == pytest.approx(gained_m - 1)
    _, terminated, info = walk_to_end(env)
    assert not terminated and (info["outcome"], info["collisions"]) == ("timeout", 1)


def test_the_head_turns_at_its_stated_rates_and_the_body_goes_by_it():
    env = make(scenario=field(20), condition={**SMALL, "update_rate_hz": 10})
    env.reset(seed=0)
    for _ in range(10):
        observation, *_, info = env.step([0, 0, 0.75, -0.5])
    assert [info["heading_deg"], info["pitch_deg"]] == pytest.approx([90, -30], abs=0.01)
    assert observation["goal"] == pytest.approx([-1, 0], abs=1e-3), "north is now to the left"
    for _ in range(10):
        *_, info = env.step([1, 1, 0, 0])
    assert [info["x_m"], info["z_m"]] == pytest.approx([1.2 / math.sqrt(2)] * 2, abs=1e-3)


def test_without_a_cue_the_goal_is_withheld():
    env = make(settings={"goal_sound": False, "goal_tick": False})
    assert not env.reset(seed=0)[0]["goal"].any()


@pytest.mark.parametrize("scene", ["camera", "depth"])
def test_drawing_only_the_crop_shows_what_drawing_all_does(scene):
    amplitudes = []
    for observe in (["amplitudes"], ["amplitudes", "camera"]):
        env = make(layout="town", condition={**SMALL, "scene": scene}, observe=observe)
        env.reset(seed=3)
        amplitudes.append([env.step([1, 0, 0.5, 0.1])[0]["amplitudes"] for _ in range(90)])
    crop, whole = np.array(amplitudes)
    # A pixel on an edge may fall to either side.
    assert whole.std() > 0.05 and (crop != whole).mean() < 0.002


@pytest.mark.parametrize("implant", ["prima", "alpha_ams"])
def test_a_small_percept_is_the_full_one_shrunk(implant):
    seeing = {**SMALL, "prosthesis": {"implant": implant, "encoder": "mean", "model": "blobs"}}
    env = make(scenario="street_b", condition=seeing, observation_px=16, observe=["amplitudes"])
    observation, _ = env.reset(seed=0)
    full = Image.fromarray(phosnav.Pipeline(seeing).stimulate(observation["amplitudes"]))
    shrunk = np.asarray(full.resize((16, 16), Image.BILINEAR), float)
    assert shrunk.max() > 20 and np.abs(observation["percept"][..., 0] - shrunk).max() < 4


def test_each_reset_generates_the_place_of_its_seed():
    env = make(layout="street")
    infos = [env.reset(seed=7)[1], env.reset()[1], env.reset()[1]]
    assert infos[0]["seed"] == 7 and len({info["remaining_m"] for info in infos}) == 3
    for info in infos:
        length_m = phosnav.Scenario.generate(info["seed"]).route_length_m
        assert info["remaining_m"] == pytest.approx(length_m)


@pytest.mark.parametrize(
    "place", [{"layout": "corridor"}, {"scenario": phosnav.Scenario.generate(1, traffic=True)}]
)
def test_a_vector_goes_as_gymnasiums_own_vector_of_single_worlds(place):
    arguments = {"condition": SMALL, "observe": EVERYTHING, "settings": {"time_limit_s": 0.5}}
    native = gymnasium.make_vec(ID, 5, **arguments, **place)
    single = gymnasium.make_vec(ID, 5, "sync", **arguments, **place)
    assert type(native).__module__ == "phosnav.environment"
    assert data_equivalence(native.reset(seed=4)[0], single.reset(seed=4)[0], exact=True)
    native.action_space.seed(0)
    endings = 0
    for _ in range(40):
        actions = native.action_space.sample()
        *ours, our_info = native.step(actions)
        *theirs, their_info = single.step(actions)
        assert data_equivalence(tuple(ours), tuple(theirs), exact=True)
        assert np.array_equal(our_info["seed"], their_info["seed"])
        assert ours[0] in native.observation_space
        endings += our_info.get("_outcome", np.zeros(1)).sum()
    assert endings == 10


def dimmed(shapes, share=2):
    return shapes // share


def test_a_recorded_episode_is_an_ordinary_trial_with_the_measures_of_an_unrecorded_one():
    street = field(2, [{"class": "pole", "x_m": 0.25, "z_m": -1}])
    seeing = {**SMALL, "filters": [dimmed]}
    infos = []
    for record in (None, "r"):
        env = make(scenario=street, condition=seeing, record=record)
        env.reset(seed=0)
        infos.append(walk_to_end(env)[2])
    folder = infos[1].pop("folder")
    assert infos[0] == infos[1] and infos[0]["collisions"] == 1
    env.reset()
    env.close()

    trials = rows("r/trials.csv")
    assert [(row["outcome"], row["simulated"]) for row in trials] == [
        ("completed", "true"),
        ("aborted", "true"),
    ]
    assert float(trials[0]["completion_time_s"]) == infos[0]["completion_time_s"]
    # If the replay ran this file again, it would fail to import `support`.
    run(f"replay {folder} --out walk.mp4 --allow-python")
    run("analyze r --out report")


def test_filters_that_differ_are_recorded_as_different_or_not_at_all():
    for share in (2, 3):
        env = make(condition={**SMALL, "filters": [partial(dimmed, share=share)]}, record="r")
        env.reset(seed=0)
        env.close()
    assert len({row["condition_hash"] for row in rows("r/trials.csv")}) == 2
    for unkept in (lambda shapes: shapes, partial(dimmed, share=np.ones(1, np.uint8))):
        with pytest.raises(ValueError, match="top level"):
            make(condition={**SMALL, "filters": [unkept]}, record="r")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_an_environment_from_before_a_fork_is_refused_and_a_new_one_works():
    env = make()
    expected = env.reset(seed=0)[0]["percept"]

    def in_child():
        with pytest.raises(RuntimeError, match="before a fork"):
            env.step(FORWARD)
        assert np.array_equal(make().reset(seed=0)[0]["percept"], expected)

    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


def failing(shapes, time_s):
    return shapes if time_s == 0 else {}["mine"]


def test_a_failing_filter_raises_its_own_exception_and_interrupts_the_trial():
    env = make(condition={**SMALL, "filters": [failing]}, record="r")
    env.reset(seed=0)
    with pytest.raises(KeyError, match="mine"):
        env.step(FORWARD)
    assert rows("r/trials.csv")[0]["outcome"] == "interrupted"
    env.reset(seed=0)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"observation_px": 2}, "observation_px"),
        ({"observe": ["depth"]}, "depth_m"),
        ({"observe": ["amplitudes"], "condition": "normal"}, "no implant"),
        ({"layout": "maze"}, "corridor"),
        ({"layout": "corridor", "traffic": True}, "street, square or town"),
        ({"layout": "street", "scenario": "street_a"}, "not both"),
        ({"settings": {"time_limit": 5}}, "time_limit_s"),
        ({"settings": {"speed_mps": 50}}, "speed_mps"),
    ],
)
def test_a_wrong_argument_is_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        make(**arguments)


def test_a_wrong_action_is_refused_and_costs_no_step():
    env = make().unwrapped
    time_s = env.reset(seed=0)[1]["time_s"]
    for action in (1, [1, 0], [2, 0, 0, 0], [np.nan, 0, 0, 0]):
        with pytest.raises(ValueError, match="expected"):
            env.step(action)
    with pytest.raises(TypeError, match="numbers"):
        env.step(["w", "a", "s", "d"])
    assert env.step(FORWARD)[4]["time_s"] == pytest.approx(time_s + 1 / 30)


def test_pytorch_can_load_its_own_compiler_after_a_world_has_been_drawn():
    pytest.importorskip("torch")
    script = f"import gymnasium, phosnav; gymnasium.make({ID!r}).reset()\n"
    script += "import torch; torch.optim.Adam([torch.zeros(1, requires_grad=True)])"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_survey_finds_what_geometry_says():
    wall = {"kind": "wall", "x_m": 3.1, "z_m": 0, "width_m": 0.2, "length_m": 20, "height_m": 2}
    env = make(scenario=field(9) | {"structures": [wall]}).unwrapped
    env.reset(seed=0)
    survey = env.survey([0, 90, 30, -90], radius_m=0.5, reach_m=6)
    assert survey.fixed_m == pytest.approx([6, 2.5, 5, 6], abs=0.02)
    # From 2.5 m beside the start, the optimal path is joined 3 m on.
    assert survey.gained_m[:2] == pytest.approx([6, 3 - np.hypot(2.5, 3)], abs=0.02)
    assert (survey.traffic_m == 6).all()


def test_other_conditions_see_just_what_each_would_see_alone():
    noisy = {"scene": "guided", "prosthesis": {}, "camera": {"sensor": "realsense_d435"}}
    conditions = ["edges", "direct", "normal_matched", "smart_k3", noisy]

    def walked(condition, **more):
        env = make(layout="street", condition=condition, settings={"time_limit_s": 1}, **more)
        seen = []
        for seed in (1, 2):
            observation, info = env.reset(seed=seed)
            while "outcome" not in info:
                observation, *_, info = env.step([1, 0, 0.3, -0.5])
                assert observation in env.observation_space
                seen.append(observation)
        return seen

    together = walked(conditions[0], other_conditions=conditions[1:])
    for number, condition in enumerate(conditions[1:], 1):
        alone = np.array([seen["percept"] for seen in walked(condition)])
        assert alone.std() > 5
        beside = np.array([seen[f"percept_{number}"] for seen in together], float)
        # Alone, a condition that needs only the crop has just that drawn, which rounds otherwise.
        is_cropped = condition in ("direct", "normal_matched")
        assert np.abs(beside - alone).mean() <= (0.1 if is_cropped else 0), condition
    # The second has no delay, since it uses no camera.
    for other in ("natural_size", "blind"):
        with pytest.raises(ValueError, match=f"{other} cannot see the frames of direct"):
            make(condition="direct", other_conditions=[other])


def test_the_side_of_stairs_counts_again_only_after_the_body_has_been_clear_of_it():
    stairs = {"kind": "stairs", "x_m": 1, "z_m": -1.25, "width_m": 1.8, "length_m": 1.5}
    env = make(scenario=field(9) | {"structures": [stairs | {"height_m": 0.85}]})
    env.reset(seed=0)

    def collisions_after(paces):
        return [env.step([pace, 0, 0, 0])[4] for pace in paces][-1]["collisions"]

    # A step is 4 cm. The third tread is the first that is higher than a knee.
    assert collisions_after([1] * 30) == 1
    assert collisions_after([-1, -1, 1, 1, 1] * 4) == 1
    assert collisions_after([-1] * 10 + [1] * 11) == 2
