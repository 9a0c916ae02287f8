"""The board net: the first layers of a ResNet-18 that learnt from real pictures, under a small U-shaped head."""

from torch import Tensor, nn
from torch.nn.functional import interpolate, max_pool2d, relu
from torch.nn.utils import fuse_conv_bn_weights

from calibration.board_map import BoardOutput
from tools.training.net import Answer, Residual, layer

PRETRAINED = "timm/resnet18.a1_in1k"


class PretrainedStem(nn.Module):
    """The first convolution, and the first block of each of the first two stages. They stay as they are."""

    def __init__(self) -> None:
        super().__init__()
        self._sources: list[tuple[nn.Conv2d, str, str]] = []

        def fused(convolution: str, norm: str, inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Conv2d:
            result = nn.Conv2d(inputs, outputs, size, stride, size // 2).requires_grad_(False)
            self._sources.append((result, convolution, norm))
            return result

        def block(name: str, outputs: int, stride: int) -> nn.Module:
            return nn.Sequential(
                fused(f"{name}.conv1", f"{name}.bn1", 64, outputs, 3, stride),
                nn.ReLU(inplace=True),
                fused(f"{name}.conv2", f"{name}.bn2", outputs, outputs, 3),
            )

        self.first = fused("conv1", "bn1", 3, 64, 7, 2)
        self.fine, self.coarse = block("layer1.0", 64, 1), block("layer2.0", 128, 2)
        self.shortcut = fused("layer2.0.downsample.0", "layer2.0.downsample.1", 64, 128, 1, 2)

    def download(self) -> None:
        """Take the pretrained weights, with their batch norms folded in."""
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        weights = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
        for ours, convolution, norm in self._sources:
            parts = ("running_mean", "running_var", "weight", "bias")
            mean, variance, gain, bias = (weights[f"{norm}.{part}"] for part in parts)
            kernel, bias = fuse_conv_bn_weights(
                weights[f"{convolution}.weight"], None, mean, variance, 1e-5, gain, bias
            )
            ours.load_state_dict({"weight": kernel, "bias": bias})

    def forward(self, view: Tensor) -> Tensor:
        features = relu(max_pool2d(self.first(view), 3, 2, 1))
        features = relu(features + self.fine(features))
        return relu(self.shortcut(features) + self.coarse(features))


class BoardNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.pretrained = PretrainedStem()
        self.stem = nn.Sequential(nn.BatchNorm2d(128), layer(128, 64, 1))
        self.hint, self.fine = nn.Conv2d(3, 64, 1), Residual(64)
        self.middle = nn.Sequential(layer(64, 96, stride=2), Residual(96), Residual(96))
        self.coarse = nn.Sequential(
            layer(96, 128, stride=2), Residual(128), Residual(128, 2), Residual(128), layer(128, 96, 1)
        )
        self.middle_again = nn.Sequential(Residual(96), layer(96, 64, 1))
        self.head = nn.Sequential(Residual(64), layer(64, 64, 1))
        errors = {BoardOutput.ERROR: 4.5, BoardOutput.ERROR_ACROSS: 2.5, BoardOutput.ERROR_ALONG: 2.5}
        self.answer = Answer(64, len(BoardOutput), errors)

    def forward(self, view: Tensor, hints: Tensor) -> Tensor:
        fine = self.fine(self.stem(self.pretrained(view)) + self.hint(hints))
        middle = self.middle(fine)
        middle = self.middle_again(middle + interpolate(self.coarse(middle), scale_factor=2))
        return self.answer(self.head(fine + interpolate(middle, scale_factor=2)))
