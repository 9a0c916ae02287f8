"""The motion net's layers, and its losses."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, interpolate, pixel_shuffle, softsign

from vision.motion.net import Output

CHANNELS = 16
GAIN = 8.0  # a change of an eighth in the light is half-way up the scale on which the net sees differences
RARE = -5.0  # the logit that the net starts from for anything that it is to find


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    padding = (dilation * (size - 1) + 2 - stride) // 2
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class MotionNet(nn.Module):
    """A small U-net. Its inputs and outputs are those of `vision.motion.net.answers`."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(_layer(CHANNELS, 32, 2, 2), _layer(32, 32, 2, 2))
        self.fine = nn.Sequential(_layer(32, 32), _layer(32, 32))
        self.to_middle, self.middle = _layer(32, 64, 2, 2), _layer(64, 64)
        self.coarse = nn.Sequential(_layer(64, 80, 2, 2), _layer(80, 80), _layer(80, 80), _layer(80, 64, 1))
        self.middle_again = nn.Sequential(_layer(64, 64), _layer(64, 32, 1))
        self.head = nn.Sequential(_layer(32, 48), _layer(48, 96, 1))
        self.answer = nn.Conv2d(96, 4 * len(Output), 1)
        assert self.answer.bias is not None
        self.answer.weight.data *= 0.1
        self.answer.bias.data.zero_().view(len(Output), 4)[: Output.X] = RARE

    def forward(self, look: Tensor, earlier: Tensor, table: Tensor) -> Tensor:
        return pixel_shuffle(self.answer(self.features(look, earlier, table)), 2)

    def features(self, look: Tensor, earlier: Tensor, table: Tensor) -> Tensor:
        """What the last layer is given, for each two by two blocks."""
        changes = softsign(GAIN * torch.cat([look - table[:, :3], look - earlier], 1))
        fine = self.stem(torch.cat([changes, look, table], 1))
        fine = fine + self.fine(fine)
        middle = self.to_middle(fine)
        middle = middle + self.middle(middle)
        middle = self.middle_again(middle + interpolate(self.coarse(middle), scale_factor=2))
        return self.head(fine + interpolate(middle, scale_factor=2))


def losses(said: Tensor, wanted: Tensor) -> dict[str, Tensor]:
    """`wanted` has the same layout as the outputs. A set's look is NaN where it is not known."""

    def logistic(output: Output) -> Tensor:
        return binary_cross_entropy_with_logits(said[:, output], wanted[:, output], reduction="none")

    def off(first: Output, last: Output) -> Tensor:
        return ((said - wanted.nan_to_num())[:, first : last + 1].square().sum(1) + 1e-5).sqrt()

    discs, streaks = wanted[:, Output.DISC], wanted[:, Output.STREAK_COS : Output.STREAK_SIN + 1].norm(dim=1)
    anywhere = (discs + wanted[:, Output.SUNK]).clamp(max=1)
    count = anywhere.sum().clamp(min=1)
    rare = discs * (1 + 2 * wanted[:, Output.MOVING])  # most discs are at rest, and teach little of motion
    log_error = said[:, Output.LOOK_ERROR].clamp(-3.7, 1)
    look = 3 * log_error + 3**0.5 * off(Output.LUMA, Output.BLUE) * (-log_error).exp()
    return {
        "disc": 3 * logistic(Output.DISC).sum() / count,
        "sunk": 1.5 * logistic(Output.SUNK).sum() / count,
        "hand": 12 * logistic(Output.HAND).mean(),
        "place": 2 * (off(Output.X, Output.Y) * anywhere / (1 + 2 * streaks)).sum() / count,
        "moving": 4 * (logistic(Output.MOVING) * discs).sum() / count,
        "held": 4 * (logistic(Output.HELD) * discs).sum() / count,
        "streak": 1.5 * (off(Output.STREAK_COS, Output.STREAK_SIN) * rare).sum() / count,
        "look": 0.15 * (look * (rare + wanted[:, Output.SUNK] / 4) * wanted[:, Output.LUMA].isfinite()).sum() / count,
        "radius": 3 * (off(Output.RADIUS, Output.RADIUS) * discs).sum() / count,
    }
