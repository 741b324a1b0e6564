"""The features of VGG up to relu3_3, for perceptual losses."""

import argparse

import torch
from torch import Tensor, nn
from torch.nn import functional

# Convolutions in each of the first three blocks, up to relu3_3. VGG19 has a fourth after that.
BLOCKS = ((64, 2), (128, 2), (256, 3))
IMAGENET_MEAN, IMAGENET_SD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--vgg",
        choices=["vgg19", "vgg16", "untrained"],
        default="vgg16",
        help="torchvision's ImageNet weights, from Hugging Face; untrained ones are for tests",
    )


class Perceptual(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        inputs = 3
        for channels, count in BLOCKS:
            for _ in range(count):
                layers += [nn.Conv2d(inputs, channels, 3, padding=1), nn.ReLU()]
                inputs = channels
            layers.append(nn.MaxPool2d(2))
        self.features = nn.Sequential(*layers[:-1])
        if name != "untrained":
            from huggingface_hub import hf_hub_download
            from safetensors.torch import load_file

            weights = load_file(hf_hub_download(f"timm/{name}.tv_in1k", "model.safetensors"))
            self.load_state_dict({key: weights[key] for key in self.state_dict()})
        self.requires_grad_(False)

    def forward(self, found: Tensor, wanted: Tensor) -> Tensor:
        """The mean squared difference between two batches' features. They may be grey."""
        mean, sd = (
            torch.tensor(values, device=found.device).view(3, 1, 1)
            for values in (IMAGENET_MEAN, IMAGENET_SD)
        )
        first, second = (self.features((pictures - mean) / sd) for pictures in (found, wanted))
        return functional.mse_loss(first, second)
