"""What all the training scripts need."""

from collections.abc import Callable
from pathlib import Path

import torch
from platformdirs import user_data_path
from torch import Tensor, nn


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Without the hardware for it, bfloat16 is many times slower than single precision."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())


def descend(network: nn.Module, loss: Callable[[], Tensor], steps: int, rate: float) -> None:
    """Adam, with a rate that rises briefly and then falls to nothing."""
    optimiser, recent = torch.optim.Adam(network.parameters(), betas=(0.9, 0.99)), 0.0
    for step in range(1, steps + 1):
        optimiser.param_groups[0]["lr"] = rate * min(step / 30, 1.01 - step / steps)
        optimiser.zero_grad()
        value = loss()
        value.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        recent += value.item() / 200
        if step % 200 == 0:
            print(f"step {step} of {steps}: loss {recent:.4f}", flush=True)
            recent = 0.0


def export(
    network: nn.Module, shape: tuple[int, ...], path: Path, input_name: str, outputs: list[str]
) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.onnx.export(
        network.cpu().eval(),
        (torch.zeros(shape),),
        path,
        input_names=[input_name],
        output_names=outputs,
        opset_version=17,
        dynamo=False,
    )


def export_for_objects(
    network: nn.Module, inputs: dict[str, Tensor], output: str, path: Path
) -> None:
    """The output takes any number of rows, as does each input whose example has several."""
    path.parent.mkdir(parents=True, exist_ok=True)
    counted = [name for name, example in inputs.items() if len(example) > 1]
    torch.onnx.export(
        network.cpu().eval(),
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        output_names=[output],
        dynamic_axes={name: {0: "count"} for name in (*counted, output)},
        opset_version=17,
        dynamo=False,
        external_data=False,
    )


def networks_folder() -> Path:
    """Where phosnav looks for the networks that it does not embed."""
    return user_data_path("phosnav", appauthor=False) / "networks"
