"""The disc net: a small U-shaped, fully convolutional one."""

from torch import Tensor, nn
from torch.nn.functional import interpolate

from vision.discs.inputs import HINTS, Output

RARE = -4.0  # the logit that the outputs start from, since few blocks hold a disc


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2 * dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class DiscNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(_layer(3, 16, 4, 2), _layer(16, 32, 4, 2))
        self.hint = nn.Conv2d(HINTS, 32, 1)
        self.fine = _layer(32, 32)
        self.to_middle, self.middle = _layer(32, 48, stride=2), _layer(48, 48)
        self.coarse = nn.Sequential(_layer(48, 48, stride=2), _layer(48, 48), _layer(48, 48, dilation=2))
        self.middle_again = nn.Sequential(_layer(48, 48), _layer(48, 32, 1))
        self.head = nn.Sequential(_layer(32, 32), _layer(32, 32, 1))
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
        return self.answer(self.head(fine + interpolate(middle, scale_factor=2)))
