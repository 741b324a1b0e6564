"""The `phosnav` command."""

import os
import signal
import sys

from . import _native


def main() -> None:
    """Runs the command in this process's arguments, and exits with its status."""
    # Python's own handler would wait for the command to return before it raised anything.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Looking for OpenGL loads an LLVM for the whole process, on which PyTorch's own then crashes.
    os.environ.setdefault("WGPU_BACKEND", "vulkan,dx12,metal")
    # -P keeps the current folder, which may be someone else's, out of the import path.
    program = [sys.executable, "-P", "-m", "phosnav"]
    sys.exit(_native.run_command(["phosnav", *sys.argv[1:]], program))


if __name__ == "__main__":
    main()
