"""The package with libraries that know nothing of it. `scripts/check-python-peers` runs this."""

import gymnasium
import numpy as np
import pandas
from support import PROJECT, run

import phosnav

EPISODES = 30


def walks(env, policy):
    """The measures of walks in corridors that no training has seen."""
    infos = []
    for seed in range(2**40, 2**40 + EPISODES):
        observation, info = env.reset(seed=seed)
        total = 0
        while "outcome" not in info:
            observation, reward, *_, info = env.step(policy(observation))
            total += reward
        infos.append({"reward": total, "arrived": info["outcome"] == "completed", **info})
    return pandas.DataFrame(infos)[["reward", "arrived", "collisions", "remaining_m"]]


def test_the_manuals_agent_beats_a_random_walker():
    page = (PROJECT / "docs" / "environment.md").read_text()
    names = {"gymnasium": gymnasium}
    exec(page.split("```py\n")[1].split("```")[0], names)
    env, agent = names["env"], names["agent"]
    env.action_space.seed(0)
    random = walks(env, lambda _: env.action_space.sample())
    trained = walks(env, lambda observation: agent.predict(observation, deterministic=True)[0])
    print(pandas.DataFrame({"random": random.mean(), "trained": trained.mean()}))
    gains = trained["reward"] - random["reward"]
    assert gains.mean() > 4 * gains.sem()


def test_pulse2percept_shows_a_trials_amplitudes_as_we_do():
    from pulse2percept import implants, models, stimuli

    run("walk street_a --condition direct --headless --time-limit-s 0.2 --out r")
    trial = phosnav.Results("r").trial("simulated", 1)
    stimulus = stimuli.Stimulus(**trial.stimulus())
    # PRIMA's electrodes without its projector, so that amplitudes are taken as they are.
    implant = implants.retina.RetinalImplant(implants.retina.PRIMAPivotal().electrode_array)
    model = models.retina.ScoreboardModel(implant, rho=50, xrange=(-5, 5), yrange=(-5, 5), step=0.2)
    theirs = model.predict_percept(stimulus, stimulus.time).data.transpose(2, 0, 1)
    ranges = {"x_range_deg": (-5, 5), "y_range_deg": (-5, 5), "step_deg": 0.2}
    ours = phosnav.Phosphenes("prima", rho_um=50, **ranges)(trial.amplitudes)
    assert ours.shape == (6, 51, 51) and ours.max() > 1
    assert np.abs(ours - theirs).max() < 1e-3
