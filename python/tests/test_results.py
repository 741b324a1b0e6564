import json
import shutil
from pathlib import Path

import numpy as np
import pandas
import pytest
from support import PROJECT, field, run, write

import phosnav

FIXTURES = PROJECT / "tests" / "fixtures"


def test_ids_stay_text_and_amplitudes_stay_with_their_electrodes():
    write("s.json", field(0.6))
    for participant in ("007", "NA"):
        run(f"walk s.json --condition direct --headless --participant {participant} --out r")
    Path("r/trials.csv").unlink()

    results = phosnav.Results("r")
    assert list(results.trials["participant"]) == ["007", "NA"]
    assert results.trials["path_length_m"].to_numpy() == pytest.approx(0.6, abs=0.02)
    trial = results.trial("NA", 1)
    on_disk = pandas.read_csv(trial.folder / "amplitudes.csv.gz")
    stimulus = trial.stimulus()
    assert stimulus["electrodes"] == phosnav.Pipeline("direct").electrodes
    assert np.allclose(stimulus["source"], on_disk[stimulus["electrodes"]].T)
    assert stimulus["time"][:2] == pytest.approx([0, 1000 / 30])
    assert trial.events["event"][0] == "start" and trial.traffic.empty
    with pytest.raises(KeyError):
        results.trial("7", 1)

    samples = trial.folder / "samples.csv"
    samples.write_text("".join(samples.read_text().splitlines(keepends=True)[:-9]))
    with pytest.raises(ValueError, match="is damaged"):
        results.trial("NA", 1)


def test_the_first_releases_results_open():
    folders = {path.parents[2] for path in FIXTURES.glob("0.1.0/**/manifest.json")}
    assert folders
    for number, folder in enumerate(folders):
        results = phosnav.Results(shutil.copytree(folder, str(number)))
        for row in results.trials.itertuples():
            assert len(results.trial(row.participant, row.trial, row.attempt).samples) > 0


def test_a_data_frame_is_analysed_as_the_command_analyses_its_file():
    table = FIXTURES / "simulated_n12.csv"
    run(f"analyze {table} --out theirs")
    expected = json.loads(Path("theirs/results.json").read_text())
    analysis = phosnav.analyze(pandas.read_csv(table), "ours")
    assert analysis.results["findings"] == expected["findings"] and len(analysis.findings) > 0
    assert Path("ours/report.html").exists()
    assert sorted(analysis.tables) == sorted(path.stem for path in Path("theirs/tables").iterdir())


def test_what_cannot_be_read_is_named():
    with pytest.raises(FileNotFoundError):
        phosnav.Results("nowhere")
    with pytest.raises(ValueError, match="holds no results"):
        phosnav.Results(".")
    with pytest.raises(FileNotFoundError):
        phosnav.analyze("nowhere.csv")
    with pytest.raises(ValueError, match="positive"):
        phosnav.analyze(FIXTURES / "simulated_n12.csv", measures={"collisions": "poisson"})


def test_a_generated_scenario_is_the_commands_and_is_not_saved_over_another():
    run("generate --seed 5 --layout town --traffic --out theirs.json")
    phosnav.Scenario.generate(5, "town", traffic=True).save("ours.json")
    assert Path("ours.json").read_text() == Path("theirs.json").read_text()
    with pytest.raises(FileExistsError):
        phosnav.Scenario(field(3)).save("ours.json")
    assert phosnav.Scenario(field(3)).route_m == pytest.approx(
        np.array([[0, 0], [0, -3]]), abs=0.01
    )
