"""The two nets that find discs: the small one for video, and the large one's head, which reads DINOv2's features."""

from torch import Tensor, nn
from torch.nn.functional import interpolate

from tools.training.backbone import FEATURES, PATCHES
from tools.training.net import Answer, layer
from vision.detection.inputs import BLOCKS, HINTS, Output

# The logits that the outputs start from, since few blocks hold a disc.
RARE = dict.fromkeys((Output.DISC, Output.HOLE, Output.COVER), -4.0)
WIDTH = 64


class SmallNet(nn.Module):
    """U-shaped and fully convolutional. From a view and its hints to each block's `Output`."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(layer(3, 16, 4, 2), layer(16, 32, 4, 2))
        self.hint = nn.Conv2d(HINTS, 32, 1)
        self.fine = layer(32, 32)
        self.to_middle, self.middle = layer(32, 48, stride=2), layer(48, 48)
        self.coarse = nn.Sequential(layer(48, 48, stride=2), layer(48, 48), layer(48, 48, dilation=2))
        self.middle_again = nn.Sequential(layer(48, 48), layer(48, 32, 1))
        self.head = nn.Sequential(layer(32, 32), layer(32, 32, 1))
        self.answer = Answer(32, len(Output), RARE)

    def forward(self, view: Tensor, hints: Tensor) -> Tensor:
        fine = self.stem(view) + self.hint(hints)
        fine = fine + self.fine(fine)
        middle = self.to_middle(fine)
        middle = middle + self.middle(middle)
        middle = self.middle_again(middle + interpolate(self.coarse(middle), scale_factor=2))
        return self.answer(self.head(fine + interpolate(middle, scale_factor=2)))


class Head(nn.Module):
    """The same from the frozen features, which say what is there, and the view, which says just where."""

    def __init__(self) -> None:
        super().__init__()
        self.narrow, self.mix = layer(FEATURES, WIDTH, 1), layer(WIDTH, WIDTH)
        self.stem = nn.Sequential(layer(3, 16, 4, 2), layer(16, WIDTH, 4, 2))
        self.hint = nn.Conv2d(HINTS, WIDTH, 1)
        self.head = nn.Sequential(layer(WIDTH, WIDTH), layer(WIDTH, WIDTH), layer(WIDTH, WIDTH, 1))
        self.answer = Answer(WIDTH, len(Output), RARE)

    def forward(self, features: Tensor, view: Tensor, hints: Tensor) -> Tensor:
        coarse = self.narrow(features)
        coarse = interpolate(coarse + self.mix(coarse), scale_factor=BLOCKS // PATCHES)
        return self.answer(self.head(coarse + self.hint(hints) + self.stem(view)))
