import pickle

import numpy as np
import pytest
from support import PROJECT, write

import phosnav

torch = pytest.importorskip("torch")
from phosnav.torch import Percept  # noqa: E402

IMPLANTS = [
    *("prima", "argus1", "argus2", "alpha_ims", "alpha_ams", "imie", "20x12"),
    *("suprachoroidal24", "suprachoroidal44", str(PROJECT / "models" / "prima.csv")),
    *("photovoltaic_75um", "photovoltaic_55um", "photovoltaic_40um"),
]
LINEAR_MODELS = ["scoreboard", "smooth", {"blobs": {"dim_size": 1}}]


def test_a_phosphene_is_a_gaussian_of_rho_with_the_top_of_the_field_first():
    write("two.csv", "electrode,x_um,y_um\nup,280,-560\nfar,-2000,2000\n")
    ranges = {"x_range_deg": (-3, 3), "y_range_deg": (-3, 3), "step_deg": 1}
    model = phosnav.Phosphenes("two.csv", rho_um=280, retinotopy="curcio", **ranges)
    y_deg, x_deg = np.mgrid[3:-4:-1, -3:4]
    expected = 2 * np.exp(-((x_deg - 1) ** 2 + (y_deg - 2) ** 2) / 2)
    assert np.allclose(model([2, 0]), expected, atol=1e-5)
    assert np.array_equal(pickle.loads(pickle.dumps(model))([[2, 0]])[0], model([2, 0]))


def test_over_the_implant_it_is_what_a_trial_shows():
    amplitudes = np.random.default_rng(0).random(378)
    model = phosnav.Phosphenes(size_px=256)
    shown = phosnav.Pipeline("direct").stimulate(amplitudes)
    assert np.abs(255 * np.minimum(model(amplitudes) / model.white, 1) - shown).max() < 0.51


def test_without_a_margin_the_outermost_pixels_lie_on_the_outermost_electrodes():
    model = phosnav.Phosphenes("3x3", rho_um=10, size_px=(3, 5), margin=False)
    assert np.allclose(model(np.ones(9)), np.tile([1, 0, 1, 0, 1], (3, 1)), atol=1e-4)


@pytest.mark.parametrize("model", LINEAR_MODELS, ids=str)
@pytest.mark.parametrize("implant", IMPLANTS)
def test_pytorch_gives_what_rust_gives(implant, model):
    phosphenes = phosnav.Phosphenes(implant, model, size_px=(70, 90), rotation_deg=10)
    amplitudes = np.random.default_rng(0).random((3, len(phosphenes.electrodes)), np.float32)
    expected = phosphenes(amplitudes)
    assert expected.max() > 0.5
    assert np.abs(Percept(phosphenes)(torch.from_numpy(amplitudes)).numpy() - expected).max() < 1e-4


@pytest.mark.parametrize("size_px", [32, 320])
def test_a_pixels_gradient_is_each_electrodes_phosphene_there(size_px):
    phosphenes = phosnav.Phosphenes(size_px=size_px)
    percept = Percept(phosphenes)
    assert percept.weights.is_sparse == (size_px == 320)
    amplitudes = torch.full((378,), 0.5, requires_grad=True)
    percept(amplitudes)[20, 12].backward()
    assert np.allclose(amplitudes.grad, phosphenes(np.eye(378))[:, 20, 12], atol=1e-6)
    assert amplitudes.grad.any()


def test_what_a_model_cannot_do_is_refused():
    axons = phosnav.Phosphenes("argus2", "axon_map", size_px=16)
    with pytest.raises(ValueError, match="not linear"):
        Percept(axons)
    with pytest.raises(ValueError, match="A1 has the amplitude -1"):
        axons(-np.ones(60))
    with pytest.raises(ValueError, match=r"\(61,\); expected \(60,\)"):
        axons(np.ones(61))
    with pytest.raises(ValueError, match="rho_um"):
        phosnav.Phosphenes(rho_um=-1)
