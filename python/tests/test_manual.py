"""The manual's Python, with the files and commands between, in the order of each page."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from support import PROJECT, rows, run, wait_for, window, write

import phosnav

PAGES = ["python.md", "filters.md", "environment.md"]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (PROJECT / "docs" / page).read_text(), re.M | re.S)


def walk_in_a_window(line):
    """Walks up to the street's first obstacles, which must appear only once they are near."""
    trial = "results/anonymous/trial-01"
    with window(line) as (program, act):
        wait_for(lambda: rows(f"{trial}/frames.csv"))
        act("xdotool keydown w")

        def is_lit():
            screen = Image.open(io.BytesIO(act("import -silent -window root -quality 10 png:-")))
            # The goal's tick is amber, and only phosphenes have any blue.
            return (np.asarray(screen.convert("RGB"))[..., 2] > 128).mean() > 0.002

        wait_for(is_lit)
        act("xdotool keyup w")
        wait_for(lambda: float(rows(f"{trial}/samples.csv")[-1]["time_s"]) > 2)
        act("xdotool key Escape")
        assert program.wait(120) == 0
    walked = phosnav.Trial(trial)
    assert walked.manifest["walker"] == "human" and not walked.manifest["equipment"]["headless"]
    assert walked.amplitudes.to_numpy().any()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("page", PAGES)
def test_every_example_runs(page):
    names = {}
    for language, text in blocks(page):
        if file := re.match(r"(?:#|//) (\w+\.\w+)\n", text):
            write(file[1], text)
        elif language == "python":
            if "import torch" in text:
                pytest.importorskip("torch")
            exec(compile(text, page, "exec"), names)
        elif language == "sh":
            line = text.strip().removeprefix("phosnav ")
            is_live = line.startswith("walk") and "--headless" not in line
            (walk_in_a_window if is_live else run)(line)
        else:
            assert language == "py", "only training is too slow for this; with_peers.py runs it"
    assert "phosnav" in names


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_exported_network_is_a_filter():
    pytest.importorskip("torch")
    [export] = [text for language, text in blocks("own-networks.md") if language == "python"]
    exec(export, {})
    pipeline = phosnav.Pipeline({"scene": "camera", "filters": ["contrast.onnx"], "prosthesis": {}})
    assert not pipeline.step(np.full((256, 256, 3), 200, np.uint8)).amplitudes.any()


def test_no_other_page_has_python():
    pages = [page.name for page in (PROJECT / "docs").glob("*.md") if "```py" in page.read_text()]
    assert sorted(pages) == sorted([*PAGES, "own-networks.md"])
