"""Ways of seeing."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeAlias

import numpy as np

from . import _native
from ._documents import PathLike, document
from ._filters import inputs_of


class Condition:
    """A condition that has been read and checked.

    Args:
        condition: A bundled name, a file's path, or a dict with a file's keys. A dict needs no
            `version` or `name`, and its `filters` may hold functions, classes and objects.
        allow_python: Whether Python files that the condition names may run. They can do all that
            you can. A function that you give yourself needs no such leave.

    Raises:
        FileNotFoundError: There is no such file or bundled condition.
        ValueError: The condition is not valid.
    """

    def __init__(
        self, condition: PathLike | Mapping[str, Any], *, allow_python: bool = False
    ) -> None:
        self._allow_python = allow_python
        self._objects: dict[str, tuple[str, Callable[..., Any]]] = {}
        # The filters that no record could tell from others.
        self._unkept: list[str] = []
        if isinstance(condition, Mapping):
            condition = {"version": 1, "name": "custom", **condition}
            if "prosthesis" not in condition:
                raise ValueError('the condition needs "prosthesis": {} for PRIMA, or None for none')
            if callable(condition.get("filters")):
                raise TypeError("filters must be a list, even of one")
            if isinstance(condition.get("filters"), list | tuple):
                condition["filters"] = [self._named(each) for each in condition["filters"]]
        self._document = document("condition", condition)
        self._native = _native.Condition(self._document, self._objects, allow_python)

    @classmethod
    def _of(cls, native: _native.Condition) -> Self:
        """A condition that the native library has made. It cannot be pickled."""
        condition = cls.__new__(cls)
        condition._native = native
        condition._unkept = []
        return condition

    @staticmethod
    def bundled() -> list[str]:
        """The names of the conditions that ship with phosnav."""
        return _native.Condition.bundled()

    @property
    def name(self) -> str:
        """The name that results use."""
        return str(self.to_dict()["name"])

    def to_dict(self) -> dict[str, Any]:
        """The condition's keys, with every default filled in."""
        return dict(json.loads(self._native.json()))

    def __repr__(self) -> str:
        return f"<phosnav.Condition {self.name}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": self._native.json()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._native = _native.Condition(self._document, self._objects, self._allow_python)
        if self._native.json() != state["_native"]:
            raise ValueError(f"the files of {self.name} have changed since it was pickled")

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def _named(self, given: object) -> object:
        """A filter as a file would have it. One that is an object gets a made-up path."""
        if isinstance(given, Mapping) and any(map(callable, given.values())):
            raise TypeError(
                "list the function or class itself, with functools.partial for settings"
            )
        if not callable(given):
            return given
        settings = {}
        if isinstance(given, functools.partial) and not given.args:
            values = given.keywords.values()
            if all(isinstance(value, str | int | float | np.number | None) for value in values):
                settings = given.keywords
                given = given.func
        definition = given.func if isinstance(given, functools.partial) else given
        if not inspect.isroutine(definition) and not inspect.isclass(definition):
            definition = type(definition)
        name = definition.__name__
        path = f"<{name}>/{len(self._objects) + 1}.py"
        source = _source_of(definition)
        self._objects[path] = (source, given)
        is_plain = given is definition and definition.__qualname__ == name and name.isidentifier()
        if not source or not is_plain:
            self._unkept.append(name)
        inputs = [each for each in inputs_of(given) if each not in settings]
        return {"file": path, "call": name, "inputs": inputs, "settings": settings}

    def _require_sources(self) -> None:
        """Refuses a condition whose trials could not keep what they ran."""
        if self._unkept:
            raise ValueError(
                f"a record could not tell what the filter {self._unkept[0]} does. Define a "
                "function or a class at the top level of a file, and give it numbers and text as "
                "keywords of functools.partial"
            )


ConditionLike: TypeAlias = Condition | PathLike | Mapping[str, Any]


def as_condition(given: ConditionLike, allow_python: bool) -> Condition:
    """The condition itself, or the one that is named or spelt out."""
    if not isinstance(given, Condition):
        return Condition(given, allow_python=allow_python)
    if not allow_python:
        return given
    allowed = Condition._of(given._native.allowed())
    vars(allowed).update(vars(given), _native=allowed._native, _allow_python=True)
    return allowed


def _source_of(definition: Callable[..., Any]) -> str:
    """The whole file or notebook cell that holds a definition, or nothing if Python has lost it."""
    # A class in a notebook has no file, but its methods know their cell.
    for part in (definition, inspect.getattr_static(definition, "__call__", definition)):
        try:
            return "".join(inspect.findsource(part)[0])
        except (OSError, TypeError):
            continue
    return ""
