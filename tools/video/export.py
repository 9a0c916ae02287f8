"""Writes the motion net as the product runs it: for pictures of any size, and mostly in 8 bits, which is quicker.

python -m tools.video.export motion.pt --out vision/motion/motion.onnx [--folder EXAMPLES]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static
from torch import Tensor, nn

from calibration.arrays import Array
from tools.video.batches import Batches
from tools.video.examples import Examples, examples
from tools.video.motion_net import MotionNet
from vision.motion.net import Output

INPUTS = ["look", "earlier", "table"]
CLIPS, CROPS = 12, 200  # from which each layer's range is measured


class _Answer(nn.Module):
    """The net's last layer and its pixel shuffle, with the channels last, where ONNX Runtime does both far faster."""

    def __init__(self, layer: nn.Conv2d) -> None:
        super().__init__()
        assert layer.bias is not None
        order = torch.arange(layer.out_channels).view(len(Output), 4).T.flatten()
        self.weights, self.bias = nn.Parameter(layer.weight[order, :, 0, 0].T), nn.Parameter(layer.bias[order])

    def forward(self, features: Tensor, blocks_across: int) -> Tensor:
        said = torch.addmm(self.bias, features.permute(0, 2, 3, 1).reshape(-1, len(self.weights)), self.weights)
        said = said.reshape(-1, blocks_across // 2, 2, 2 * len(Output)).transpose(1, 2)
        return said.reshape(1, -1, blocks_across, len(Output)).permute(0, 3, 1, 2)


class _Exported(nn.Module):
    def __init__(self, net: MotionNet) -> None:
        super().__init__()
        self.net, self.answer = net, _Answer(net.answer)

    def forward(self, look: Tensor, earlier: Tensor, table: Tensor) -> Tensor:
        return self.answer(self.net.features(look, earlier, table), look.shape[3] // 2)


class _Crops(CalibrationDataReader):
    def __init__(self, inputs: tuple[Tensor, ...]) -> None:
        self._crops = zip(*(each.numpy() for each in inputs), strict=True)

    def get_next(self) -> dict[str, Array] | None:
        crop = next(self._crops, None)
        return {name: each[None] for name, each in zip(INPUTS, crop, strict=True)} if crop else None


def export(net: MotionNet, inputs: tuple[Tensor, ...], path: Path) -> None:
    """`inputs` is a batch such as the net was trained on. The first layer and the last are not rounded."""
    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder, "exact.onnx")
        sizes = {name: {2: "rows", 3: "columns"} for name in INPUTS}
        first = tuple(each[:1] for each in inputs)
        torch.onnx.export(_Exported(net).eval(), first, exact, input_names=INPUTS, dynamic_axes=sizes, dynamo=False)
        nodes = onnx.load(exact).graph.node
        kinds = [node.op_type for node in nodes]
        quantize_static(
            exact,
            path,
            _Crops(inputs),
            per_channel=True,
            reduce_range=True,  # weights of 7 bits, whose products can't overflow on an x86 processor without VNNI
            activation_type=QuantType.QUInt8,
            nodes_to_quantize=[node.name for node in nodes[kinds.index("Relu") + 1 : kinds.index("Gemm")]],
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--folder", type=Path, help="the clips that training kept; without it, some are filmed")
    args = parser.parse_args()
    kept = sorted(args.folder.glob("*.npz"))[:CLIPS] if args.folder else []
    first, *others = [Examples(*np.load(path).values()) for path in kept] or map(examples, range(CLIPS))
    torch.manual_seed(0)
    net, batches = MotionNet(), Batches(first, CLIPS)
    net.load_state_dict(torch.load(args.checkpoint, map_location="cpu"))
    for each in others:
        batches.add(each)
    export(net, batches.draw(CROPS)[0], args.out)


if __name__ == "__main__":
    main()
