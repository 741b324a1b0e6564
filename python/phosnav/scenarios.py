"""Places to walk."""

import json
from collections.abc import Mapping
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._documents import Document, PathLike, document, whole_number


class Scenario:
    """A place that is known to be walkable.

    Args:
        scenario: A bundled name, a file's path, or a dict with a file's keys. The paths of a
            dict's models start from the current folder.

    Raises:
        FileNotFoundError: There is no such file or bundled scenario.
        ValueError: The scenario is not valid, or its goal cannot be reached.
    """

    def __init__(self, scenario: PathLike | Mapping[str, Any]) -> None:
        self.__setstate__(document("scenario", scenario))

    @classmethod
    def generate(cls, seed: int = 0, layout: str = "street", *, traffic: bool = False) -> Self:
        """The random place that `phosnav generate` makes from the same arguments."""
        scenario = cls.__new__(cls)
        scenario._native = _native.Scenario.generate(whole_number("seed", seed), layout, traffic)
        scenario._document = document("scenario", scenario.to_dict())
        return scenario

    @staticmethod
    def bundled() -> list[str]:
        """The names of the scenarios that ship with phosnav."""
        return _native.Scenario.bundled()

    @property
    def name(self) -> str:
        """The name that results use."""
        return str(self.to_dict()["name"])

    @property
    def route_m(self) -> NDArray[np.float64]:
        """The optimal path to the nearest goal, as rows of x and z."""
        return np.array(self._native.route_m)

    @property
    def route_length_m(self) -> float:
        """The length of that path."""
        return self._native.route_length_m

    def to_dict(self) -> dict[str, Any]:
        """The scenario's keys. Change them, and give them to `Scenario` for a variant."""
        return dict(json.loads(self._native.json()))

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Writes the scenario's file. One that differs is replaced only by `force`.

        The paths of any models are written as they were given.
        """
        self._native.save(path, force)

    def __repr__(self) -> str:
        return f"<phosnav.Scenario {self.name}>"

    def __getstate__(self) -> Document:
        return self._document

    def __setstate__(self, given: Document) -> None:
        self._document = given
        self._native = _native.Scenario(given)

    def __deepcopy__(self, memo: object) -> Self:
        return self


ScenarioLike: TypeAlias = Scenario | PathLike | Mapping[str, Any]
