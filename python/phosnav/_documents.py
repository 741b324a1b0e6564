"""Arguments on their way to the native library."""

import json
import operator
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

PathLike: TypeAlias = str | os.PathLike[str]
# A path or a bundled name, or else what to call some JSON in errors, with its text.
Document: TypeAlias = str | tuple[str, str]


def as_json(value: object) -> str:
    """JSON in which NumPy's values and paths stand as they would in a file."""
    return json.dumps(value, default=_plain, allow_nan=False, indent=1)


def document(noun: str, given: PathLike | Mapping[str, Any]) -> Document:
    """A scenario or a condition that is given by its name, its path or its keys."""
    if isinstance(given, Mapping):
        return (f"the {noun}", as_json(given))
    if isinstance(given, str | os.PathLike):
        return os.fspath(given)
    raise TypeError(f"a {noun} is a name, a path or a dict, not {type(given).__name__}")


def whole_number(name: str, value: int, least: int = 0, most: int = 2**64 - 1) -> int:
    """The value as an int, if it is one within its range."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}; expected a whole number") from None
    if not least <= number <= most:
        raise ValueError(f"{name} is {number}; expected {least} to {most}")
    return number


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"{value!r} cannot stand in JSON")
