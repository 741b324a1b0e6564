"""What trials left on a disk, as data frames."""

from __future__ import annotations

import io
import json
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._documents import PathLike

if TYPE_CHECKING:
    from pandas import DataFrame

# These stay text even where they look like numbers, as the id 007 and the hash 1e10 do.
TEXT_COLUMNS = (
    *("participant", "condition", "scenario", "goal", "detail", "thing", "target"),
    *("condition_hash", "scenario_hash"),
)


def read_table(source: Path | bytes, rows: int | None = None) -> DataFrame:
    """One of phosnav's tables. Only an empty cell is missing, so a participant may be called NA."""
    # Importing pandas takes longer than most commands do.
    import pandas

    return pandas.read_csv(
        io.BytesIO(source) if isinstance(source, bytes) else source,
        dtype=dict.fromkeys(TEXT_COLUMNS, "str"),
        keep_default_na=False,
        na_values=[""],
        nrows=rows,
    )


class Trial:
    """One trial's folder, such as `results/P01/trial-01`.

    Raises:
        ValueError: The folder is no trial's, or its files hold less than its result says.
    """

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        self._native = _native.Recording(self.folder)

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """All that was run: the condition, the scenario, the settings and the seeds."""
        return dict(json.loads(self._native.manifest_json()))

    @cached_property
    def samples(self) -> DataFrame:
        """The body and the eye at each display frame."""
        return read_table(self._native.samples_csv())

    @cached_property
    def events(self) -> DataFrame:
        """What happened."""
        return read_table(self._native.events_csv())

    @cached_property
    def frames(self) -> DataFrame:
        """The percepts that were shown."""
        return read_table(self._native.frames_csv())

    @cached_property
    def traffic(self) -> DataFrame:
        """Where moving things were. Trials before phosnav 0.3.0 have no such file."""
        return read_table(self.folder / "traffic.csv")

    @cached_property
    def amplitudes(self) -> DataFrame:
        """A column for each electrode, indexed by `frame` and `time_s`.

        Raises:
            ValueError: The trial recorded none.
        """
        import pandas

        frames, times_s, amplitudes = self._native.stimulations()
        electrodes = read_table(self.folder / "amplitudes.csv.gz", rows=0).columns[2:]
        index = pandas.MultiIndex.from_arrays([frames, times_s], names=["frame", "time_s"])
        return pandas.DataFrame(amplitudes, index, electrodes)

    def stimulus(self) -> dict[str, Any]:
        """The amplitudes as pulse2percept takes them: `Stimulus(**trial.stimulus())`.

        `source` has a row for each of the `electrodes`, and a column for each `time` in ms.
        """
        amplitudes = self.amplitudes
        return {
            "source": np.ascontiguousarray(amplitudes.to_numpy().T),
            "electrodes": list(amplitudes.columns),
            "time": 1000 * amplitudes.index.get_level_values("time_s").to_numpy(),
        }

    def __repr__(self) -> str:
        return f"phosnav.Trial({str(self.folder)!r})"


class Results:
    """A folder of results, from single trials or from a study. Nothing in it is changed or run.

    Attributes:
        trials: The rows of `trials.csv`, read afresh from the trials' own folders. It has every
            attempt, practice and unfinished ones too; `analyze` chooses those that count.
    """

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        if not self.folder.is_dir():
            raise FileNotFoundError(f"{self.folder} is no folder")
        if (self.folder / "manifest.json").exists():
            raise ValueError(f"{self.folder} is one trial's folder; open it with phosnav.Trial")
        self.trials = read_table(_native.trials_csv(self.folder).encode())
        if self.trials.empty and not any(self.folder.glob("*.csv")):
            raise ValueError(f"{self.folder} holds no results; name the folder with trials.csv")

    def trial(self, participant: str, trial: int, attempt: int | None = None) -> Trial:
        """One of the walks in `trials`. By default its last attempt."""
        rows = self.trials
        rows = rows[(rows["participant"] == participant) & (rows["trial"] == trial)]
        if attempt is not None:
            rows = rows[rows["attempt"] == attempt]
        if rows.empty:
            raise KeyError(f"no row of .trials has participant {participant!r} and trial {trial!r}")
        attempt = int(rows["attempt"].max())
        return Trial(_native.trial_folder(self.folder, participant, trial, attempt))

    def table(self, name: str) -> DataFrame:
        """Another table at the top of the folder, such as "responses", "search" or "acuity"."""
        return read_table(self.folder / f"{name}.csv")

    def __repr__(self) -> str:
        return f"phosnav.Results({str(self.folder)!r})"
