"""What all the nets are built of, and how their weights are written and read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn


def layer(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2 * dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.change = layer(width, width, dilation=dilation)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.change(features)


class Answer(nn.Conv2d):
    """A net's last layer. It always works in 32 bits, since 16 are too coarse for a place."""

    def __init__(self, inputs: int, outputs: int, first_answers: Mapping[Any, float]) -> None:
        super().__init__(inputs, outputs, 1)
        assert self.bias is not None
        self.weight.data *= 0.1
        for output, value in first_answers.items():
            self.bias.data[output] = value

    def forward(self, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):
            return super().forward(features.float())


def export(net: nn.Module, path: Path, any_length: int | None = None, **example: Tensor) -> None:
    """Write a net that takes inputs like the example, but of any length along the axis `any_length`.

    Nothing is folded, so the weights keep their names and can be trained further. ONNX Runtime folds as it loads.
    """
    torch.onnx.export(
        net.to("cpu", memory_format=torch.contiguous_format).eval(),
        tuple(example.values()),
        path,
        input_names=list(example),
        dynamic_axes={} if any_length is None else {name: {any_length: "length"} for name in example},
        opset_version=17,
        dynamo=False,
        do_constant_folding=False,
    )


def stored_weights(path: Path) -> dict[str, Tensor]:
    graph = onnx.load(path).graph
    stored = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer}
    twins = (node for node in graph.node if node.op_type == "Identity" and node.input[0] in stored)
    return stored | {node.output[0]: stored[node.input[0]] for node in twins}  # equal weights are stored once


def load_exported(net: nn.Module, path: Path) -> None:
    net.load_state_dict(stored_weights(path))
