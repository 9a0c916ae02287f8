"""The comparison net. It describes each piece from its close-up, and then lets the pieces attend to one another."""

import torch
from torch import Tensor, nn

from tools.training.net import layer
from vision.detection.comparison import COLUMNS, ROWS, SET_LOOK, Fact

WIDTH, HEADS, LAYERS = 96, 4, 3
ZONES = 7


class _Attention(nn.Module):
    """One layer of a transformer, on (pictures, pieces, WIDTH)."""

    def __init__(self) -> None:
        super().__init__()
        self.qkv = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.project = nn.Linear(WIDTH, WIDTH)
        self.think = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, tokens: Tensor, log_weights: Tensor) -> Tensor:
        parts = self.qkv(tokens).reshape(tokens.shape[0], -1, 3, HEADS, WIDTH // HEADS)
        query, key, value = parts.permute(2, 0, 3, 1, 4).unbind()
        attention = (query @ key.transpose(2, 3) / (WIDTH // HEADS) ** 0.5 + log_weights[:, None, None]).softmax(3)
        tokens = tokens + self.project((attention @ value).transpose(1, 2).flatten(2))
        return tokens + self.think(tokens)


class ComparisonNet(nn.Module):
    """From close-ups in log contrast (pictures, pieces, BGR, ROWS, COLUMNS), their facts, and each one's weight as
    evidence, to (pictures, pieces, KIND_LOGITS and SET_LOOK)."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("rows", torch.tensor(ROWS).float()[:, None], persistent=False)
        self.register_buffer("columns", torch.tensor(COLUMNS).float(), persistent=False)
        self.stem = nn.Sequential(layer(4, 16, 4, 2), layer(16, 32, 4, 2), layer(32, 48, 4, 2), nn.Flatten())
        self.shape = nn.Sequential(nn.Dropout(0.1), nn.Linear(48 * len(ROWS) * len(COLUMNS) // 64, WIDTH))
        numbers = 3 * ZONES + len(Fact)
        self.describe = nn.Sequential(nn.BatchNorm1d(numbers), nn.Linear(numbers, 2 * WIDTH), nn.GELU())
        self.embed = nn.Linear(2 * WIDTH, WIDTH)
        self.among = nn.ModuleList(_Attention() for _ in range(LAYERS))
        self.answer = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, SET_LOOK.stop))

    def forward(self, close_ups: Tensor, facts: Tensor, weights: Tensor) -> Tensor:
        return self.compared(self.described(close_ups[0], facts[0])[None], weights)

    def described(self, close_ups: Tensor, facts: Tensor) -> Tensor:
        """Each piece by itself: (pieces, WIDTH)."""
        zones = self._zones(facts[:, Fact.WALL, None, None])
        shares = zones / (zones.sum((2, 3), keepdim=True) + 1e-3)
        blue, green, red = (close_ups.flatten(2) @ shares.flatten(2).transpose(1, 2)).unbind(1)
        numbers = torch.cat([green, red - green, blue - green, facts], 1)
        pictures = torch.cat([close_ups, zones[:, -1:]], 1).contiguous(memory_format=torch.channels_last)
        return self.shape(self.stem(pictures)) + self.embed(self.describe(numbers))

    def compared(self, tokens: Tensor, weights: Tensor) -> Tensor:
        log_weights = torch.log(weights + 1e-9)
        for each in self.among:
            tokens = each(tokens, log_weights)
        return self.answer(tokens)

    def _zones(self, wall: Tensor) -> Tensor:
        """Soft masks (pieces, ZONES, ROWS, COLUMNS): three rings of the face, the surface on either side and beyond,
        the wall's upper part, and last the whole wall."""

        def from_axis(depth: Tensor) -> Tensor:
            along = self.rows - torch.minimum(self.rows.clamp(min=0), depth)
            return (along.square() + self.columns.square()).sqrt()

        def within(distance: Tensor, reach: float) -> Tensor:
            return (0.5 + 6 * (reach - distance)).clamp(0, 1)

        face, body = from_axis(0 * wall), from_axis(wall)
        middle, inner, whole = (within(face, reach) for reach in (0.35, 0.65, 0.9))
        around, beyond = 1 - within(body, 1.4), (self.rows < 0).float()
        off_face = (1 - within(face, 1.05)) * (self.columns.abs() < 0.7).float() * (1 - beyond)
        walls = [within(from_axis(share * wall), 1.0) * off_face for share in (0.55, 1)]
        return torch.stack([middle, inner - middle, whole - inner, around * beyond, around * (1 - beyond), *walls], 1)
