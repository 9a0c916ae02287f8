"""The frozen part of the large net: DINOv2-small (Meta, Apache 2.0), with its matrices in 8 bits.

python -m tools.training.backbone --out vision/detection/backbone.onnx

The shipped file was written by that command, and a head is only good with the file that it was trained on.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, interpolate, layer_norm, scaled_dot_product_attention

import calibration.nets  # noqa: F401 (it turns off ONNX Runtime's telemetry)
from tools.training.net import stored_weights
from vision.detection.inputs import BLOCKS, DARK, STRIDE

PRETRAINED = "facebook/dinov2-small"
VIEW_CELLS = BLOCKS * STRIDE
PATCHES, PATCH_PX = 32, 14  # the view is enlarged to so many patches a side; 48 was no better
WIDTH, HEADS, LAYERS = 384, 6, 12
TAPS = (3, 6, 9, 12)  # the layers whose features are used
FEATURES = WIDTH * len(TAPS)
SURFACE_LEVEL = 150.0  # the grey level that the playing surface is brought to
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class _FusedAttention(torch.autograd.Function):
    """Is exported as ONNX Runtime's own operator, which never holds a whole table of attention in memory."""

    @staticmethod
    def forward(_: Any, *parts: Tensor) -> Tensor:  # noqa: ANN401
        query, key, value = (each.unflatten(2, (HEADS, -1)).transpose(1, 2) for each in parts)
        return scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, *parts: Any) -> object:  # noqa: ANN401
        return graph.op("com.microsoft::MultiHeadAttention", *parts, num_heads_i=HEADS).setType(parts[0].type())


class _Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH, 1e-6), nn.LayerNorm(WIDTH, 1e-6)
        self.qkv, self.project = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.widen, self.narrow = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens + self.project(_FusedAttention.apply(*self.qkv(self.norm1(tokens)).split(WIDTH, 2)))
        return tokens + self.narrow(gelu(self.widen(self.norm2(tokens))))


class Backbone(nn.Module):
    """From views in log contrast (batch, BGR, 384, 384) to features (batch, FEATURES, 32, 32)."""

    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, WIDTH, PATCH_PX, PATCH_PX)
        self.positions = nn.Parameter(torch.zeros(1, PATCHES**2, WIDTH))
        self.summary = nn.Parameter(torch.zeros(1, 1, WIDTH))  # the class token, with its position added
        self.layers = nn.ModuleList(_Layer() for _ in range(LAYERS))
        self.register_buffer("mean", torch.tensor(IMAGENET_MEAN)[:, None, None], persistent=False)
        self.register_buffer("deviation", torch.tensor(IMAGENET_DEVIATION)[:, None, None], persistent=False)
        self.requires_grad_(False).eval()

    def forward(self, view: Tensor) -> Tensor:
        rgb = (view.flip(1).exp() * (SURFACE_LEVEL + DARK) - DARK).clamp(0, 300) / 255
        rgb = interpolate((rgb - self.mean) / self.deviation, size=PATCHES * PATCH_PX, mode="bilinear")
        tokens = self.patches(rgb).flatten(2).transpose(1, 2) + self.positions
        tokens, tapped = torch.cat([self.summary.repeat(len(view), 1, 1), tokens], 1), []
        for number, each in enumerate(self.layers, 1):
            tokens = each(tokens)
            if number in TAPS:
                tapped.append(layer_norm(tokens[:, 1:], (WIDTH,)))
        return torch.cat(tapped, 2).transpose(1, 2).reshape(-1, FEATURES, PATCHES, PATCHES)


def load_backbone(path: Path) -> Backbone:
    """The shipped file's weights, as floats."""
    stored, backbone = stored_weights(path), Backbone()
    for name in backbone.state_dict().keys() - stored.keys():
        stored[name] = (stored[f"{name}_quantized"] * stored[f"{name}_scale"]).T
    backbone.load_state_dict({name: stored[name] for name in backbone.state_dict()})
    return backbone


def _pretrained() -> Backbone:
    """Downloads DINOv2. Its positions are resampled to our grid, and its layers' scales go into their matrices."""
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    given = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
    positions = given["embeddings.position_embeddings"]
    side = round((positions.shape[1] - 1) ** 0.5)
    grid = interpolate(positions[:, 1:].mT.unflatten(2, (side, side)), size=PATCHES, mode="bicubic")
    weights = {"positions": grid.flatten(2).mT, "summary": given["embeddings.cls_token"] + positions[:, :1]}
    for part in ("weight", "bias"):
        weights[f"patches.{part}"] = given[f"embeddings.patch_embeddings.projection.{part}"]
        for number in range(LAYERS):
            ours, theirs = f"layers.{number}", f"encoder.layer.{number}"
            attention = [given[f"{theirs}.attention.attention.{name}.{part}"] for name in ("query", "key", "value")]
            weights[f"{ours}.qkv.{part}"] = torch.cat(attention)
            for name, source in (("norm1", "norm1"), ("norm2", "norm2"), ("widen", "mlp.fc1")):
                weights[f"{ours}.{name}.{part}"] = given[f"{theirs}.{source}.{part}"]
            for name, source, step in (("project", "attention.output.dense", 1), ("narrow", "mlp.fc2", 2)):
                scale = given[f"{theirs}.layer_scale{step}.lambda1"]
                scale = scale[:, None] if part == "weight" else scale
                weights[f"{ours}.{name}.{part}"] = given[f"{theirs}.{source}.{part}"] * scale
    backbone = Backbone()
    backbone.load_state_dict(weights)
    return backbone


def _export(backbone: Backbone, path: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    with TemporaryDirectory() as folder:
        floats, view = Path(folder) / "floats.onnx", torch.zeros(1, 3, VIEW_CELLS, VIEW_CELLS)
        torch.onnx.export(backbone, view, floats, input_names=["view"], opset_version=17, dynamo=False)
        model = onnx.load(floats)
        # The exporter drops the names of the matrices. They are used in the order in which the layers declare them.
        names = [f"{name}.weight" for name, each in backbone.named_modules() if isinstance(each, nn.Linear)]
        stored = {each.name: each for each in model.graph.initializer}
        for node, name in zip((node for node in model.graph.node if node.op_type == "MatMul"), names, strict=True):
            stored[node.input[1]].name = node.input[1] = name
        quantize_dynamic(model, path, ["MatMul"], per_channel=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Download DINOv2-small, and write it with 8-bit matrices.")
    parser.add_argument("--out", type=Path, required=True)
    _export(_pretrained(), parser.parse_args().out)


if __name__ == "__main__":
    main()
