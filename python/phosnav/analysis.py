"""From trials to the numbers of a paper."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._documents import PathLike
from .results import Results, read_table

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Analysis:
    """What `analyze` found. Printing it gives the findings in words.

    Attributes:
        text: The findings in words.
        results: The contents of `results.json`.
        tables: The report's tables, by name.
        findings: The comparisons that the report states, one to a row.
        effects: The tests of main effects and interactions, one to a row.
    """

    text: str
    results: dict[str, Any] = field(repr=False)
    tables: dict[str, DataFrame] = field(repr=False)
    findings: DataFrame = field(repr=False)
    effects: DataFrame = field(repr=False)

    def __str__(self) -> str:
        return self.text


def analyze(
    data: Results | DataFrame | PathLike,
    out: PathLike | None = None,
    *,
    measures: Mapping[str, str] | None = None,
    participant: str | None = None,
    factors: str | Sequence[str] | None = None,
    without: Mapping[str, object] | None = None,
    study: PathLike | None = None,
    simulated: bool = False,
    same: Mapping[str, str] | None = None,
) -> Analysis:
    """Does what `phosnav analyze` does.

    Args:
        data: A folder of results, a CSV file, or a data frame with a row for each trial.
        out: The folder for the report, its figures and its tables. Without it nothing is written.
        measures: For any tidy table, each measure's column with its kind: "count", "positive",
            "binary" or "continuous". Without it, the data must be phosnav's own.
        participant: With `measures`, the column of the ids. By default "participant".
        factors: With `measures`, the columns of the factors. By default "condition".
        without: With `measures`, columns and the value in each whose rows are left out.
        study: The study whose baseline, margins and planned contrasts apply.
        simulated: Whether to label rows as simulated where the data do not say.
        same: Recognition answers that were said, each with the one that it counts as.

    Raises:
        FileNotFoundError: The data do not exist.
        ValueError: They cannot be analysed. The message says why.
    """
    import pandas

    columns = None
    if measures:
        if same:
            raise ValueError("same cannot be used with measures")
        names = [factors] if isinstance(factors, str) else list(factors or ["condition"])
        left_out = [(column, str(value)) for column, value in (without or {}).items()]
        columns = (participant or "participant", names, list(dict(measures).items()), left_out)
    elif participant or factors or without:
        raise ValueError('name what to analyse too, as in measures={"collisions": "count"}')

    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(data, pandas.DataFrame):
            path = Path(scratch) / "data.csv"
            data.to_csv(path, index=any(data.index.names))
        else:
            path = data.folder if isinstance(data, Results) else Path(os.fspath(data))
        synonyms = list((same or {}).items())
        text, results_json, files = _native.analyze(path, out, study, simulated, columns, synonyms)

    results = json.loads(results_json)
    tables = {Path(name).stem: read_table(csv) for name, csv in files if name.endswith(".csv")}
    findings = pandas.DataFrame(results.get("findings", []))
    return Analysis(text, results, tables, findings, pandas.DataFrame(results.get("effects", [])))
