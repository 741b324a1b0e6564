"""The installed command, a small place, and a real window."""

import csv
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

PROJECT = Path(__file__).parents[2]
COMMAND = str(Path(sys.executable).with_name("phosnav"))


def environment(display=None):
    variables = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    return variables | ({"DISPLAY": display} if display else {})


def run(line, status=0):
    """Runs the command without a display, and returns all that it printed."""
    done = subprocess.run(
        [COMMAND, *line.split()], capture_output=True, text=True, env=environment(), timeout=300
    )
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def write(name, contents):
    Path(name).write_text(contents if isinstance(contents, str) else json.dumps(contents))


def rows(name):
    if not Path(name).exists():
        return []
    with Path(name).open(newline="") as file:
        return list(csv.DictReader(file))


def field(distance_m, objects=()):
    """Bare ground with a goal whose edge is `distance_m` north of the start."""
    return {
        "version": 1,
        "name": "field",
        "ground": {"x_m": 0, "z_m": 0, "width_m": 60, "length_m": 60},
        "start": {"x_m": 0, "z_m": 0},
        "goals": [{"x_m": 0, "z_m": -1 - distance_m}],
        "objects": list(objects),
    }


def wait_for(ask):
    """Asks until there is an answer. The limit is for hangs, and far above what is needed."""
    deadline = time.monotonic() + 180
    while not (answer := ask()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return answer


@contextmanager
def running(words, **options):
    with subprocess.Popen(words, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def window(line):
    """Runs a command on a display of its own. Yields its process, and what acts on that display."""
    server = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1600x1200x24"]
    with running(server, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as xvfb:
        variables = environment(f":{xvfb.stdout.readline().strip()}")

        def act(line):
            return subprocess.run(line.split(), env=variables, capture_output=True).stdout

        with running([COMMAND, *line.split()], env=variables) as program:
            found = wait_for(lambda: act("xdotool search --onlyvisible --name phosnav").split())
            act(f"xdotool windowfocus --sync {found[0].decode()}")
            yield program, act
