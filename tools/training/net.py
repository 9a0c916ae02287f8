"""The small disc net, which is U-shaped and fully convolutional."""

from pathlib import Path

import torch
from onnx import load, numpy_helper
from torch import Tensor, autocast, nn, onnx
from torch.nn.functional import interpolate

from vision.detection.inputs import HINTS, Output

RARE = -4.0  # the logit that the outputs start from, since few blocks hold a disc
TRAINED_WEIGHT = 0.1  # the size that training brings a weight to, and which its steps are made for


def export(net: nn.Module, path: Path, **example: Tensor) -> None:
    """OpenCV 4.10 reads only the old exporter's graph, with fixed sizes; it runs a batch of any size through that."""
    onnx.export(net.eval(), tuple(example.values()), path, input_names=list(example), opset_version=13, dynamo=False)


@torch.no_grad()
def load_exported(net: nn.Module, path: Path, *batch: Tensor) -> None:
    """Take an exported net's weights. Its batch norms were folded into them, and are parted again on this batch."""
    graph = load(path).graph
    stored = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}
    folded = iter([[stored[name] for name in node.input[1:]] for node in graph.node if node.op_type == "Conv"])
    biases = []

    def load_convolution(convolution: nn.Conv2d, _: tuple[Tensor]) -> None:
        weight, bias = next(folded)
        if convolution.bias is None:
            gain = weight.square().mean((1, 2, 3)).sqrt() / TRAINED_WEIGHT + 1e-12
            convolution.weight.copy_(weight / gain[:, None, None, None])
            biases.append((gain, bias))
        else:
            convolution.weight.copy_(weight)
            convolution.bias.copy_(bias)

    def load_norm(norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
        (gain, bias), (variance, mean) = biases.pop(), torch.var_mean(inputs[0], (0, 2, 3))
        norm.weight.copy_(gain * (variance + norm.eps).sqrt())
        norm.bias.copy_(gain * mean + bias)

    loaders = {nn.Conv2d: load_convolution, nn.BatchNorm2d: load_norm}
    hooks = [each.register_forward_pre_hook(loaders[type(each)]) for each in net.modules() if type(each) in loaders]
    net.train()(*batch)  # the layers run in the order in which they were exported
    for hook in hooks:
        hook.remove()


def layer(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2 * dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class DiscNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(layer(3, 16, 4, 2), layer(16, 32, 4, 2))
        self.hint = nn.Conv2d(HINTS, 32, 1)
        self.fine = layer(32, 32)
        self.to_middle, self.middle = layer(32, 48, stride=2), layer(48, 48)
        self.coarse = nn.Sequential(layer(48, 48, stride=2), layer(48, 48), layer(48, 48, dilation=2))
        self.middle_again = nn.Sequential(layer(48, 48), layer(48, 32, 1))
        self.head = nn.Sequential(layer(32, 32), layer(32, 32, 1))
        self.answer = nn.Conv2d(32, len(Output), 1)
        assert self.answer.bias is not None
        self.answer.weight.data *= 0.1
        self.answer.bias.data[[Output.DISC, Output.HOLE, Output.COVER]] = RARE

    def forward(self, view: Tensor, hints: Tensor) -> Tensor:
        fine = self.stem(view) + self.hint(hints)
        fine = fine + self.fine(fine)
        middle = self.to_middle(fine)
        middle = middle + self.middle(middle)
        middle = self.middle_again(middle + interpolate(self.coarse(middle), scale_factor=2))
        features = self.head(fine + interpolate(middle, scale_factor=2))
        with autocast("cpu", enabled=False):  # bfloat16 is too coarse for a place
            return self.answer(features.float())
