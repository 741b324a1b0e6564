"""Times phosnav's commands on usual inputs and on large ones, and prints a Markdown table.

It needs phosnav and ffmpeg on the PATH, a display (xvfb-run gives one), and an idle machine.
"""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
import time
from pathlib import Path

WALK = "walk --headless --out r --condition"
# Each job, and its commands for a usual input and for a large one.
JOBS = {
    "`--help`": ["--help"],
    "`check`: `street_a`; 5,000 objects": ["check street_a", "check crowded.json"],
    "`study plan`: 24 people; 240": [f"study plan published --participants {n}" for n in (24, 240)],
    "Start to first percept and exit, headless: the same streets": [
        f"{WALK} smart_k3 {street} --time-limit-s 0.1" for street in ("street_a", "crowded.json")
    ],
    "20 s of a headless trial under `smart_k3`: the same streets": [
        f"{WALK} smart_k3 {street} --time-limit-s 20" for street in ("street_a", "crowded.json")
    ],
    "Start to first percept and exit, in a window, with the count-in of 2 s: the same streets": [
        f"walk {street} --condition smart_k3 --out r --time-limit-s 0.1"
        for street in ("street_a", "crowded.json")
    ],
    "A long trial at 30 Hz, with a camera of 64 pixels: 6 minutes; an hour": [
        f"{WALK} small.json field.json --time-limit-s {limit_s}" for limit_s in (360, 3600)
    ],
    "`study simulate`, 8 trials of one step each: 24 people; 240": [
        f"study simulate steps.json --participants {n} --out study-{n}" for n in (24, 240)
    ],
    "`analyze` those": [f"analyze study-{n} --out report-{n}" for n in (24, 240)],
    "`export --bids` those": [f"export study-{n} --bids --out bids-{n}" for n in (24, 240)],
    "`render` a JPEG under `edges`: 2.4 megapixels; 24": [
        f"render {name}.jpg --condition edges --out o.png" for name in ("small", "large")
    ],
    "`render` a 640 x 360 video under `edges`: 30 s; 300 s": [
        f"render {name}.mp4 --condition edges --out o.mp4" for name in ("small", "large")
    ],
    "`replay` as a video: 2 s; 20 s": [
        f"replay short/{name}/trial-01 --out o.mp4" for name in ("two", "twenty")
    ],
    "`dataset`: 50 frames; 500": [f"dataset --frames {n} --out frames-{n}" for n in (50, 500)],
    "`detect` on those": [f"detect frames-{n} --out found.json" for n in (50, 500)],
    "`encode` those under `edges`": [
        f"encode frames-{n} --condition edges --out encoded-{n}" for n in (50, 500)
    ],
    "`saliency maps` of those": [f"saliency maps frames-{n}/images --out maps" for n in (50, 500)],
    "`generate`": ["generate --seed 1 --out generated.json"],
    "`percept`, Argus II's axon map: 121 x 121; 401 x 401": [
        f"percept --implant argus2 --model axon-map --amplitudes a.csv --out p.csv --step-deg {deg}"
        for deg in (0.22, 0.065)
    ],
}


def make_inputs() -> None:
    def save(name: str, **keys: object) -> None:
        Path(f"{name}.json").write_text(json.dumps({"version": 1, "name": name, **keys}))

    def street(name: str, width_m: int, length_m: int, goal_m: float, **keys: object) -> None:
        ground = {"x_m": 0, "z_m": 10 - length_m / 2, "width_m": width_m, "length_m": length_m}
        goals = [{"x_m": 0, "z_m": -goal_m}]
        save(name, ground=ground, start={"x_m": 0, "z_m": 0}, goals=goals, **keys)

    rng, classes = random.Random(1), ["person", "pole", "garbage", "potted_plant", "tree_trunk"]
    places = [(4 * x - 98, -4 * z - 4) for x in range(50) for z in range(100)]
    objects = [
        {"class": rng.choice(classes), "x_m": x + rng.uniform(-1, 1), "z_m": z} for x, z in places
    ]
    street("crowded", 210, 430, 410, objects=objects)
    street("step", 10, 20, 1.05)
    # A slalom that takes more than an hour to walk.
    walls = [
        {"kind": "wall", "x_m": 5 * (-1) ** n, "z_m": -5 * n, "width_m": 990, "length_m": 0.2}
        for n in range(1, 8)
    ]
    street("field", 1000, 60, 45, structures=walls)
    save("small", scene="camera", prosthesis={"encoder": "mean"}, camera={"size_px": 64})
    conditions = ["blind", "direct", "edges", "smart_k3"]
    save("steps", conditions=conditions, scenarios=["step.json"], repetitions=2)
    Path("a.csv").write_text("electrode,amplitude\nC5,1\n")
    for source, frames, name in [
        ("1900x1267", "-frames:v 1 -q:v 3", "small.jpg"),
        ("6000x4000", "-frames:v 1 -q:v 3", "large.jpg"),
        ("640x360", "-t 30 -preset ultrafast", "small.mp4"),
        ("640x360", "-t 300 -preset ultrafast", "large.mp4"),
    ]:
        words = f"ffmpeg -v error -f lavfi -i testsrc2=size={source}:rate=30 {frames} {name}"
        subprocess.run(words.split(), check=True)
    for who, limit_s in [("two", 2), ("twenty", 20)]:
        walk = f"walk street_a --headless --condition edges --out short --participant {who}"
        measure(f"{walk} --time-limit-s {limit_s}")


def measure(arguments: str) -> str:
    """The wall time and the peak memory of one run."""
    started = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(["phosnav", *arguments.split()], stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        log.seek(0)
        if status:
            raise SystemExit(f"{arguments}: {log.read().decode()}")
    return f"{time.perf_counter() - started:.3g} s, {usage.ru_maxrss // 1024} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the jobs whose titles match this pattern")
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        make_inputs()
        print("| Job | Usual | Large |\n|---|---|---|")
        for title in (title for title in JOBS if re.search(only, title)):
            cells = [*map(measure, JOBS[title]), ""]
            print(f"| {title} | {cells[0]} | {cells[1]} |", flush=True)


if __name__ == "__main__":
    main()
