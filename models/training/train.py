"""Trains the street network on a folder from `phosnav dataset`, and writes it as ONNX."""

import argparse
import time
from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn
from torch.nn import functional

from .common import best_device, export, has_bfloat16
from .frames import IGNORED, Batch, Frames
from .network import CLASSES, SIZE_PX, STRIDE_PX, Exported, StreetNetwork, sides_px

BATCH_FRAMES = 16
TRAINED_KERNEL_RMS = 0.1


def overlap(found: Tensor, true: Tensor) -> Tensor:
    """Intersection over union of boxes given as four sides around one point."""

    def area(sides: Tensor) -> Tensor:
        return (sides[:, :2] + sides[:, 2:]).clamp(min=0).prod(1)

    shared = area(torch.minimum(found, true))
    return shared / (area(found) + area(true) - shared)


def losses(outputs: tuple[Tensor, Tensor, Tensor], batch: Batch) -> Tensor:
    """The losses of classes, boxes and ground."""
    class_logits, raw_sides, ground_logits = outputs
    owned = batch.classes >= 0
    raw, true = (sides.permute(0, 2, 3, 1)[owned] for sides in (raw_sides, batch.sides_px))
    weights = batch.weights[owned]
    total_weight = weights.sum().clamp(min=1)
    iou = overlap(sides_px(raw), true)
    # Overlap alone gives no gradient to a box that misses.
    misfit = (raw - torch.asinh(true / STRIDE_PX)).abs().mean(1)
    box_loss = (weights * (1 - iou + misfit)).sum() / total_weight

    # Quality focal loss (Li et al. 2020): a cell's score learns how good its box is.
    logits = class_logits.permute(0, 2, 3, 1)
    wanted = torch.zeros_like(logits)
    wanted[owned] = functional.one_hot(batch.classes[owned], CLASSES) * iou.detach()[:, None]
    entropy = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    focal = (entropy * (logits.sigmoid() - wanted).square()).sum(3)
    cell_weights = torch.where(owned, batch.weights + 0.1, 0.5 * (batch.classes != IGNORED))
    class_loss = (cell_weights * focal).sum() / total_weight

    ground_loss = functional.binary_cross_entropy_with_logits(ground_logits, batch.ground)
    return torch.stack([2 * class_loss, 2 * box_loss, 3 * ground_loss])


def as_matrix(kernel: Tensor) -> Tensor:
    """A view of a channels-last kernel with one row for each output channel."""
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


def resumed(path: Path, batch: Batch) -> StreetNetwork:
    """The network in an ONNX file, whose normalisations the export folded into its kernels."""
    graph, network = onnx.load(path).graph, StreetNetwork()
    weights = {item.name: torch.tensor(to_array(item)) for item in graph.initializer}
    folded = [[weights[name] for name in n.input[1:]] for n in graph.node if n.op_type == "Conv"]
    convolutions = [module for module in network.modules() if isinstance(module, nn.Conv2d)]
    norms = [module for module in network.modules() if isinstance(module, nn.BatchNorm2d)]
    hooks = []
    for convolution, (kernel, _) in zip(convolutions, folded, strict=True):
        convolution.weight.data = kernel
    for norm, (_, bias) in zip(norms, folded, strict=False):

        def undo(norm: nn.BatchNorm2d, inputs: tuple[Tensor], bias: Tensor = bias) -> None:
            variance, mean = torch.var_mean(inputs[0], (0, 2, 3))
            norm.weight.data, norm.bias.data = (variance + norm.eps).sqrt(), mean + bias

        hooks.append(norm.register_forward_pre_hook(undo))
    network.head.bias = nn.Parameter(folded[-1][1])
    with torch.no_grad():
        network(batch.features)
    for hook in hooks:
        hook.remove()
    # Normalisation ignores a kernel's scale, but the optimiser's steps are of one size.
    for convolution in convolutions[:-1]:
        size = convolution.weight.data.square().mean((1, 2, 3), keepdim=True).sqrt()
        convolution.weight.data *= TRAINED_KERNEL_RMS / size.clamp(min=1e-8)
    return network


def train(network: StreetNetwork, frames: Frames, steps: int, rate: float) -> None:
    device = best_device()
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    is_kernel = {name: p.ndim == 4 and "head" not in name for name, p in network.named_parameters()}
    kernels = [p for name, p in network.named_parameters() if is_kernel[name]]
    others = [p for name, p in network.named_parameters() if not is_kernel[name]]
    # Muon takes only matrices. These share the kernels' memory.
    matrices = [nn.Parameter(as_matrix(kernel.data)) for kernel in kernels]
    optimisers = [
        torch.optim.Muon(matrices, rate, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate, weight_decay=0),
    ]
    started, recent = time.monotonic(), torch.zeros(3, device=device)
    for step in range(1, steps + 1):
        batch = frames.batch(torch.randint(frames.count, (BATCH_FRAMES,)), step % 2 == 0, device)
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            outputs = network(batch.features)
        parts = losses(outputs, batch)
        network.zero_grad()
        parts.sum().backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        for matrix, kernel in zip(matrices, kernels, strict=True):
            assert kernel.grad is not None
            matrix.grad = as_matrix(kernel.grad)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(step / 100, 1.01 - step / steps)
            optimiser.step()
        recent += parts.detach() / 200
        if step % 200 == 0:
            named = ", ".join(
                f"{name} {loss:.3f}"
                for name, loss in zip(("classes", "boxes", "ground"), recent, strict=True)
            )
            print(
                f"step {step} of {steps}, {time.monotonic() - started:.0f} s: {named}", flush=True
            )
            recent.zero_()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="the ONNX file to write")
    parser.add_argument("--steps", type=int, default=24_000)
    parser.add_argument("--start", type=Path, help="go on from this ONNX file")
    parser.add_argument("--learning-rate", type=float, default=4e-3)
    parser.add_argument("--near-weight", type=float, default=1, help="of slivers of near objects")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    frames, network = Frames(arguments.dataset, arguments.near_weight), StreetNetwork()
    if arguments.start:
        sample = frames.batch(torch.randint(frames.count, (256,)), False, torch.device("cpu"))
        network = resumed(arguments.start, sample)
    train(network, frames, arguments.steps, arguments.learning_rate)
    outputs = ["scores", "sides", "ground"]
    export(Exported(network), (1, 4, SIZE_PX, SIZE_PX), arguments.out, "frame", outputs)


if __name__ == "__main__":
    main()
