"""Trains the street network on a folder from `phosnav dataset`, and writes it as ONNX."""

import argparse
import time
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from .common import best_device, export, has_bfloat16
from .frames import IGNORED, Batch, Frames
from .network import CLASSES, SIZE_PX, STRIDE_PX, Exported, StreetNetwork, sides_px

BATCH_FRAMES = 16
LEARNING_RATE = 4e-3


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


def train(network: StreetNetwork, frames: Frames, steps: int) -> None:
    device = best_device()
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    is_kernel = {name: p.ndim == 4 and "head" not in name for name, p in network.named_parameters()}
    kernels = [p for name, p in network.named_parameters() if is_kernel[name]]
    others = [p for name, p in network.named_parameters() if not is_kernel[name]]
    # Muon takes only matrices. These share the kernels' memory.
    matrices = [nn.Parameter(as_matrix(kernel.data)) for kernel in kernels]
    optimisers = [
        torch.optim.Muon(
            matrices, LEARNING_RATE, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW(others, LEARNING_RATE, weight_decay=0),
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
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(step / 100, 1.01 - step / steps)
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
    arguments = parser.parse_args()
    torch.manual_seed(0)
    frames, network = Frames(arguments.dataset), StreetNetwork()
    train(network, frames, arguments.steps)
    outputs = ["scores", "sides", "ground"]
    export(Exported(network), (1, 4, SIZE_PX, SIZE_PX), arguments.out, "frame", outputs)


if __name__ == "__main__":
    main()
