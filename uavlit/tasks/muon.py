"""The Muon optimiser (Jordan et al., 2024) for a whole network. Torch's own takes no convolutions or biases."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
UPDATE_RMS = 0.2  # as AdamW's is, so that the same learning rates fit


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, with the singular values of each layer's update brought to about the same size."""

    def __init__(self, groups: Any, learning_rate: float, weight_decay: float) -> None:
        super().__init__(groups, {"lr": learning_rate, "weight_decay": weight_decay})

    def step(self, closure: Callable[[], Any] | None = None) -> Any:  # type: ignore[override]
        loss = closure() if closure else None
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    self._update(weight, weight.grad, group["lr"], group["weight_decay"])
        return loss

    @torch.no_grad()
    def _update(self, weight: Tensor, gradient: Tensor, rate: float, decay: float) -> None:
        momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight)).lerp_(gradient, 1 - MOMENTUM)
        update = gradient.lerp(momentum, MOMENTUM)
        if update.ndim > 1:
            outputs = update.flatten(0, max(update.ndim - 4, 0))  # a complex convolution has its two parts in front
            update = _orthogonalised(outputs.flatten(1)).view(update.shape)
        size = update.norm().clamp(min=1e-12) / update.numel() ** 0.5
        weight.mul_(1 - rate * decay).addcdiv_(update, size, value=-rate * UPDATE_RMS)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """By Newton-Schulz steps, which leave singular values between about 0.7 and 1.2."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T.contiguous()
    matrix = matrix / matrix.norm().clamp(min=1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix
