"""Muon for a net's hidden layers, which it trains in fewer steps than Adam, and AdamW for the rest.

PyTorch's own Muon works in bfloat16, which is very slow on a processor that lacks it.
"""

from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.93
DECAY = 0.04
LEAST_WIDTH = 96
QUINTIC = (3.4445, -4.7750, 2.0315)  # Jordan's coefficients for the Newton-Schulz iteration


class Muon:
    def __init__(self, net: nn.Module) -> None:
        weights = {name: each for name, each in net.named_parameters() if each.requires_grad}
        hidden = [name for name, each in weights.items() if _is_hidden(name, each)]
        self._hidden = [weights.pop(name) for name in hidden]
        self._speeds = [torch.zeros_like(each) for each in self._hidden]
        self._rest = torch.optim.AdamW(weights.values(), weight_decay=0)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weight, speed in zip(self._hidden, self._speeds, strict=True):
            assert weight.grad is not None
            speed.lerp_(weight.grad, 1 - MOMENTUM)
            change = _orthogonal(weight.grad.lerp(speed, MOMENTUM).flatten(1))
            weight.mul_(1 - rate * DECAY).sub_(change.view(weight.shape), alpha=rate * 0.2 * max(change.shape) ** 0.5)
        self._rest.param_groups[0]["lr"] = rate
        self._rest.step()

    def state_dict(self) -> dict[str, Any]:
        return {"speeds": self._speeds, "rest": self._rest.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._speeds = state["speeds"]
        self._rest.load_state_dict(state["rest"])


def _is_hidden(name: str, weight: Tensor) -> bool:
    """Convolutions and large matrices, but not those that take the hints or give the answers."""
    matrix = weight.ndim == 4 or (weight.ndim == 2 and min(weight.shape) >= LEAST_WIDTH)
    return matrix and "answer" not in name and "hint" not in name


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T.contiguous()
    a, b, c = QUINTIC
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(square, square, square, beta=b, alpha=c), matrix, beta=a)
    return matrix
