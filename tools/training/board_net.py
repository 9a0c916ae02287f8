"""The board net: the first layers of a ResNet-18 that learnt from real pictures, under a small U-shaped head."""

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import interpolate, max_pool2d, relu
from torch.nn.utils import fuse_conv_bn_weights

from calibration.board_map import BoardOutput
from tools.training.net import layer

PRETRAINED = "timm/resnet18.a1_in1k"


class PretrainedStem(nn.Module):
    """The first convolution, and the first block of each of the first two stages. They stay as they are."""

    def __init__(self) -> None:
        super().__init__()
        weights = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))

        def fused(convolution: str, norm: str, stride: int = 1) -> nn.Conv2d:
            kernel = weights[f"{convolution}.weight"]
            mean, variance, gain, bias = (
                weights[f"{norm}.{part}"] for part in ("running_mean", "running_var", "weight", "bias")
            )
            result = nn.Conv2d(kernel.shape[1], len(kernel), kernel.shape[2], stride, kernel.shape[2] // 2)
            result.weight, result.bias = fuse_conv_bn_weights(kernel, None, mean, variance, 1e-5, gain, bias)
            return result.requires_grad_(False)

        def block(name: str, stride: int) -> nn.Module:
            return nn.Sequential(
                fused(f"{name}.conv1", f"{name}.bn1", stride),
                nn.ReLU(inplace=True),
                fused(f"{name}.conv2", f"{name}.bn2"),
            )

        self.first, self.fine, self.coarse = fused("conv1", "bn1", 2), block("layer1.0", 1), block("layer2.0", 2)
        self.shortcut = fused("layer2.0.downsample.0", "layer2.0.downsample.1", 2)

    def forward(self, view: Tensor) -> Tensor:
        features = relu(max_pool2d(self.first(view), 3, 2, 1))
        features = relu(features + self.fine(features))
        return relu(self.shortcut(features) + self.coarse(features))


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.change = layer(width, width, dilation=dilation)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.change(features)


class BoardNet(nn.Module):
    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        if pretrained:
            self.stem = nn.Sequential(PretrainedStem(), nn.BatchNorm2d(128, affine=False), layer(128, 64, 1))
        else:
            self.stem = nn.Sequential(layer(3, 16, 4, 2), layer(16, 32, 4, 2), Residual(32), layer(32, 64, 4, 2))
        self.hint, self.fine = nn.Conv2d(3, 64, 1), Residual(64)
        self.middle = nn.Sequential(layer(64, 96, stride=2), Residual(96), Residual(96))
        self.coarse = nn.Sequential(
            layer(96, 128, stride=2), Residual(128), Residual(128, 2), Residual(128), layer(128, 96, 1)
        )
        self.middle_again = nn.Sequential(Residual(96), layer(96, 64, 1))
        self.head = nn.Sequential(Residual(64), layer(64, 64, 1))
        self.answer = nn.Conv2d(64, len(BoardOutput), 1)
        assert self.answer.bias is not None
        self.answer.weight.data *= 0.1
        self.answer.bias.data[[BoardOutput.ERROR, BoardOutput.ERROR_ACROSS, BoardOutput.ERROR_ALONG]] = (
            self.answer.bias.new([4.5, 2.5, 2.5])
        )

    def forward(self, view: Tensor, hints: Tensor) -> Tensor:
        fine = self.fine(self.stem(view) + self.hint(hints))
        middle = self.middle(fine)
        middle = self.middle_again(middle + interpolate(self.coarse(middle), scale_factor=2))
        return self.answer(self.head(fine + interpolate(middle, scale_factor=2)))
