"""Downloads the pretrained networks that read photographs, and exports them for phosnav.

Each takes RGB planes of sRGB levels from 0 to 1, stretched to its own fixed size. A box is left,
top, right and bottom, as shares of the picture's width and height.
"""

import argparse
import json
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn
from transformers import AutoModelForDepthEstimation, DetrForObjectDetection, SamModel
from transformers.models.sam.modeling_sam import SamVisionAttention

from .common import networks_folder
from .vgg import IMAGENET_MEAN, IMAGENET_SD

# Width and height. SAM and MiDaS have learnt their positions at these sizes.
DETECTOR_PX, MASKS_PX, DEPTH_PX = (800, 608), (1024, 1024), (384, 384)


def standardised(picture: Tensor) -> Tensor:
    mean, sd = (torch.tensor(values).view(3, 1, 1) for values in (IMAGENET_MEAN, IMAGENET_SD))
    return (picture - mean) / sd


class Detector(nn.Module):
    """DETR. Each of its 100 rows is a box, the score of its best class, and that class."""

    def __init__(self) -> None:
        super().__init__()
        self.detr = DetrForObjectDetection.from_pretrained(
            "facebook/detr-resnet-50", attn_implementation="eager"
        )

    def names(self) -> list[str]:
        labels = self.detr.config.to_dict()["id2label"]
        return [labels[index].lower() for index in range(len(labels))]

    def forward(self, picture: Tensor) -> Tensor:
        found = self.detr(standardised(picture))
        centres, sizes = found.pred_boxes.split(2, 2)
        boxes = torch.cat([centres - sizes / 2, centres + sizes / 2], 2).clamp(0, 1)
        # The last class stands for no object.
        scores, classes = found.logits.softmax(2)[..., :-1].max(2, keepdim=True)
        return torch.cat([boxes, scores, classes.float()], 2)


class HeadByHead(nn.Module):
    """SAM's attention over the whole picture, whose weights for all heads at once fill 805 MB."""

    def __init__(self, attention: SamVisionAttention) -> None:
        super().__init__()
        self.attention = attention

    def forward(self, hidden_states: Tensor) -> tuple[Tensor, None]:
        whole, side = self.attention, int(hidden_states.shape[1])
        rows, columns = (
            whole.get_rel_pos(side, side, table) for table in (whole.rel_pos_h, whole.rel_pos_w)
        )
        heads = whole.qkv(hidden_states).reshape(side, side, 3, whole.num_attention_heads, -1)
        results = []
        for head in heads.unbind(3):
            query, key, value = head.unbind(2)
            weights = ((query * whole.scale) @ key.flatten(0, 1).T).view(side, side, side, side)
            weights = weights + torch.einsum("hwc,hkc->hwk", query, rows)[:, :, :, None]
            weights = weights + torch.einsum("hwc,wkc->hwk", query, columns)[:, :, None]
            results.append(weights.flatten(2).softmax(2) @ value.flatten(0, 1))
        return whole.proj(torch.cat(results, 2)[None]), None


class Masks(nn.Module):
    """SAM. Each box gets logits over the whole picture, which are above 0 on its object."""

    def __init__(self) -> None:
        super().__init__()
        self.sam = SamModel.from_pretrained("facebook/sam-vit-base", attn_implementation="eager")
        for layer in self.sam.vision_encoder.layers:
            if isinstance(layer.attn, SamVisionAttention) and layer.window_size == 0:
                layer.attn = HeadByHead(layer.attn)

    def forward(self, picture: Tensor, boxes: Tensor) -> Tensor:
        boxes_px = boxes[None] * MASKS_PX[0]
        found = self.sam(standardised(picture), input_boxes=boxes_px, multimask_output=False)
        logits: Tensor = found.pred_masks.reshape(-1, 1, 256, 256)
        return logits


class Depth(nn.Module):
    """MiDaS 3.0. Larger is nearer, with a scale and an offset that differ between pictures."""

    def __init__(self) -> None:
        super().__init__()
        # The weights reported missing are of a layer that never runs.
        self.midas = AutoModelForDepthEstimation.from_pretrained(
            "Intel/dpt-large", attn_implementation="eager"
        )

    def forward(self, picture: Tensor) -> Tensor:
        nearness: Tensor = self.midas(2 * picture - 1).predicted_depth
        return nearness.reshape(1, 1, DEPTH_PX[1], DEPTH_PX[0])


NETWORKS = {
    "detector": (Detector, DETECTOR_PX, "objects"),
    "masks": (Masks, MASKS_PX, "logits"),
    "depth": (Depth, DEPTH_PX, "nearness"),
}


@torch.no_grad()
def export(name: str, path: Path) -> None:
    build, (width_px, height_px), output = NETWORKS[name]
    network = build().eval()
    inputs, dynamic_axes = {"picture": torch.zeros(1, 3, height_px, width_px)}, {}
    if isinstance(network, Masks):
        inputs["boxes"] = torch.tensor([[0.0, 0.0, 1.0, 1.0]] * 2)
        dynamic_axes = {"boxes": {0: "count"}, output: {0: "count"}}
    partial = path.with_suffix(".partial")
    torch.onnx.export(
        network,
        tuple(inputs.values()),
        partial,
        input_names=list(inputs),
        output_names=[output],
        dynamic_axes=dynamic_axes,
        opset_version=17,
        dynamo=False,
        external_data=False,
    )
    if isinstance(network, Detector):
        model = onnx.load(partial)
        onnx.helper.set_model_props(model, {"names": json.dumps(network.names())})
        onnx.save(model, partial)
    partial.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--out",
        type=Path,
        default=networks_folder(),
        help="the folder to write into; phosnav looks in the default, %(default)s",
    )
    parser.add_argument("--only", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    arguments = parser.parse_args()
    # The pictures' sizes are fixed, so the tracer is right to take them as constants.
    warnings.simplefilter("ignore", torch.jit.TracerWarning)  # type: ignore[attr-defined]
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name in arguments.only:
        path = arguments.out / f"{name}.onnx"
        export(name, path)
        print(f"wrote {path}, {path.stat().st_size / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
