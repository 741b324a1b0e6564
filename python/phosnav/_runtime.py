"""What the native library needs of the process around it."""

import importlib.util
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import _native

LIBRARY_PATTERNS = ("libonnxruntime.so*", "libonnxruntime*.dylib", "onnxruntime.dll")


def prepare() -> None:
    """Points the library at the ONNX Runtime that pip installed, without importing that."""
    # ONNX Runtime starts its telemetry before its API can switch that off.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # Outside a desktop session, Mesa's layer that picks a GPU prints a harmless "error".
    if "XDG_RUNTIME_DIR" not in os.environ:
        os.environ["NODEVICE_SELECT"] = "1"
    package = importlib.util.find_spec("onnxruntime")
    if package and package.origin:
        folder = Path(package.origin).parent / "capi"
        for pattern in LIBRARY_PATTERNS:
            for library in folder.glob(pattern):
                _native.prefer_runtime(library)


@contextmanager
def drawing_on_one_thread() -> Iterator[None]:
    """Has each software renderer that is made meanwhile draw without helper threads.

    For a small picture, waking them takes longer than the drawing. A user's own setting wins.
    """
    name = "LP_NUM_THREADS"
    if name in os.environ:
        yield
        return
    os.environ[name] = "0"
    try:
        yield
    finally:
        os.environ.pop(name, None)
