"""Writes tiny networks whose answers can be worked out by hand."""

import onnx
import torch


def save(name, function, shape, names=None):
    class Network(torch.nn.Module):
        def forward(self, picture):
            return function(picture)

    torch.onnx.export(Network(), (torch.zeros(shape),), name, dynamo=False)
    if names:
        model = onnx.load(name)
        onnx.helper.set_model_props(model, {"names": names})
        onnx.save(model, name)


def is_red(picture):
    return (picture[:, 0] - picture[:, 1] > 0.3).float()


def red_corners(picture):
    columns, rows = is_red(picture)[0].amax(0), is_red(picture)[0].amax(1)
    first = torch.stack([columns.argmax(), rows.argmax()]).float()
    return first, first + torch.stack([columns.sum(), rows.sum()])


def yolo_v8(picture):
    first, last = red_corners(picture)
    return torch.cat([(first + last) / 2, last - first, torch.tensor([0.1, 0.9])]).view(1, 6, 1)


def yolo_end_to_end(picture):
    return torch.cat([*red_corners(picture), torch.tensor([0.9, 1.0])]).view(1, 1, 6)


save("v8.onnx", yolo_v8, (1, 3, 512, 640), "{0: 'kite', 1: 'red thing'}")
save("end_to_end.onnx", yolo_end_to_end, (1, 3, 640, 512))
# Under ImageNet's normalisation, channel 1 is positive where green is over 0.456.
save("green.onnx", lambda picture: picture[:, :2] * torch.eye(2)[1].view(2, 1, 1), (1, 3, 256, 256))
save("channels_last.onnx", lambda picture: picture.permute(0, 2, 3, 1), (1, 3, 256, 256))
save("wild.onnx", lambda picture: picture.sum() * 0 + torch.arange(378.0)[None] - 1, (1, 1, 8, 8))
save("nan.onnx", lambda picture: (picture - 2).sqrt(), (1, 1, 8, 8))


# The three networks for photographs: a red car, which is near, and a box that scores too low.
def detector(picture):
    box = torch.cat(red_corners(picture)) / 64
    rows = [torch.tensor([0.5, 0.5, 1, 1, 0.2, 0]), torch.cat([box, torch.tensor([0.9, 1])])]
    return torch.stack(rows)[None]


class Masks(torch.nn.Module):
    def forward(self, picture, boxes):
        return is_red(picture)[None, :, ::4, ::4] - 0.5 + 0 * boxes[:, :1, None, None]


save("detector.onnx", detector, (1, 3, 64, 64), '["kite", "car"]')
save("depth.onnx", lambda picture: 7 * is_red(picture)[None], (1, 3, 32, 32))
torch.onnx.export(
    Masks(), (torch.zeros(1, 3, 1024, 1024), torch.zeros(1, 4)), "masks.onnx", dynamo=False
)
