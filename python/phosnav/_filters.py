"""Loads and calls the researcher's filters. The native library calls this from any thread."""

import copy
import inspect
import itertools
import json
import linecache
import sys
import traceback
import types
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native

_module_numbers = itertools.count()


class SeenObject(NamedTuple):
    """An object in the crop, as a filter gets it in `objects`."""

    label: str
    """Its class, such as "person"."""
    score: float
    """The detector's confidence, from 0 to 1. A true object has 1."""
    box_px: tuple[float, float, float, float]
    """Its left, top, right and bottom in the filter's pictures."""
    distance_m: float
    """Its distance along the camera's axis, or NaN if that is not known."""

    @property
    def pixels(self) -> tuple[slice, slice]:
        """The box as an index: `picture[seen.pixels] = 255` fills it."""
        left, top, right, bottom = self.box_px
        rows = slice(int(top), int(np.ceil(bottom)))
        columns = slice(int(left), int(np.ceil(right)))
        return rows, columns


def defined(source: str, file: str, name: str) -> Callable[..., Any]:
    """Runs a filter's source as a module of its own, and returns what has that name in it."""
    module = types.ModuleType(f"phosnav_filter_{next(_module_numbers)}")
    # Tracebacks must show the lines that ran, whatever is on the disk by now.
    origin = f"{file} (as loaded)"
    linecache.cache[origin] = (len(source), None, source.splitlines(keepends=True), origin)
    # Dataclasses look their module up while they are being made.
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, origin, "exec", dont_inherit=True), module.__dict__)
    finally:
        del sys.modules[module.__name__]
    target = getattr(module, name, None)
    if not callable(target):
        raise ValueError(f'{file} defines no function or class {name}; name yours under "call"')
    return target  # type: ignore[no-any-return]


def inputs_of(target: Callable[..., Any]) -> list[str]:
    """The inputs that a function, an object or a class's objects take."""
    return [name for name in _signature(target).parameters if name in _native.INPUTS]


def _signature(target: Callable[..., Any]) -> inspect.Signature:
    call = target.__call__ if inspect.isclass(target) else target
    # A PyTorch module's own signature says nothing.
    return inspect.signature(getattr(target, "forward", call))


class Script:
    """A filter with all that it remembers."""

    def __init__(self, target: Callable[..., Any], inputs: list[str], settings_json: str) -> None:
        self.target = target
        self.settings_json = settings_json
        self.takes_state = "state" in inputs
        self._start()
        try:
            _signature(self.call).bind(**dict.fromkeys(inputs), **self.keywords)
        except TypeError as error:
            raise TypeError(
                f"the filter cannot be called with the inputs {inputs}: {error}. Name each of its "
                f'parameters after an input, and in a file list them under "inputs". '
                f"The inputs are: {', '.join(_native.INPUTS)}"
            ) from None

    def _start(self) -> None:
        settings = json.loads(self.settings_json)
        is_class = inspect.isclass(self.target)
        # An object is copied, so that no two worlds or trials share what it remembers.
        self.call = self.target(**settings) if is_class else copy.deepcopy(self.target)
        self.keywords: dict[str, Any] = {} if is_class else settings
        self.state: dict[str, Any] = {}

    def reset(self) -> None:
        """Forgets all earlier frames: by the object's own `reset`, or else by making it anew."""
        if hasattr(self.call, "reset"):
            self.call.reset()
            self.state = {}
        else:
            self._start()

    def step(self, inputs: dict[str, Any]) -> NDArray[Any]:
        """Calls the filter on one frame."""
        if self.takes_state:
            inputs["state"] = self.state
        result = self.call(**inputs, **self.keywords)
        if result is None or callable(result):
            raise TypeError(f"the filter returned {result!r}; expected a picture or amplitudes")
        # A tensor that has a gradient refuses to become an array.
        return np.asarray(result.detach().cpu() if hasattr(result, "detach") else result)


def traceback_of(exception: BaseException) -> str:
    """An exception as Python would print it, from the researcher's own code on."""
    frames = exception.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(exception), exception, frames)).rstrip()
