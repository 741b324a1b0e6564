"""Ways of seeing."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeAlias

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
        self._given = condition
        self._allow_python = allow_python
        self._objects: dict[str, tuple[str, Callable[..., Any]]] = {}
        if isinstance(condition, Mapping):
            condition = {"version": 1, "name": "custom", **condition}
            if isinstance(condition.get("filters"), list | tuple):
                condition["filters"] = [self._named(each) for each in condition["filters"]]
        self._native = _native.Condition(
            document("condition", condition), self._objects, allow_python
        )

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

    def __reduce__(self) -> tuple[Callable[..., "Condition"], tuple[object]]:
        return functools.partial(Condition, allow_python=self._allow_python), (self._given,)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def _named(self, given: object) -> object:
        """A filter as a file would have it. One that is an object gets a made-up path."""
        if not callable(given):
            return given
        definition = given.func if isinstance(given, functools.partial) else given
        if not inspect.isroutine(definition) and not inspect.isclass(definition):
            definition = type(definition)
        path = f"<{definition.__name__}>/{len(self._objects) + 1}.py"
        self._objects[path] = (_source_of(definition), given)
        return {"file": path, "call": definition.__name__, "inputs": inputs_of(given)}

    def _require_sources(self) -> None:
        """Refuses a condition whose trials could not keep the code that they ran."""
        for path, (source, _) in self._objects.items():
            if not source:
                raise ValueError(f"the source of {path} cannot be kept; define it in a file")


ConditionLike: TypeAlias = Condition | PathLike | Mapping[str, Any]


def as_condition(given: ConditionLike, allow_python: bool) -> Condition:
    """The condition itself, or the one that is named or spelt out."""
    if not isinstance(given, Condition):
        return Condition(given, allow_python=allow_python)
    return Condition(given._given, allow_python=True) if allow_python else given


def _source_of(definition: Callable[..., Any]) -> str:
    """The whole file or notebook cell that holds a definition, or nothing if Python has lost it."""
    # A class in a notebook has no file, but its methods know their cell.
    for part in (definition, inspect.getattr_static(definition, "__call__", definition)):
        try:
            return "".join(inspect.findsource(part)[0])
        except (OSError, TypeError):
            continue
    return ""
