"""The detector's head, and its loss."""

from collections.abc import Sequence

import torch
from pydantic import PositiveInt, validate_call
from torch import Tensor, nn
from torch.nn import functional

from uavlit.models.parts import Part
from uavlit.models.wideband.grids import GRIDS, HORIZON, OUTPUTS, Grid

_SLACK = 1.45  # a grid also learns widths this far outside its own, so that it is still sure at their limits
_USUAL_CELLS = 32  # of an emission


class CentreLineHead(Part):
    """`[batch, 5, steps, cells]` for each of the `GRIDS`."""

    task = "wideband"

    @validate_call
    def __init__(self, channels: PositiveInt, hidden: PositiveInt = 32) -> None:
        super().__init__()
        self.layers = nn.ModuleList()
        for _ in GRIDS:
            predict = nn.Conv2d(hidden, OUTPUTS, 1)
            with torch.no_grad():
                predict.get_parameter("bias")[:] = torch.tensor([-4.5, 0, 0, 2, 2])  # most cells are empty
            self.layers.append(nn.Sequential(nn.Conv2d(channels, hidden, 1), nn.ReLU(inplace=True), predict))

    def forward(self, features: Sequence[Tensor]) -> list[Tensor]:
        return [layers(own).float() for layers, own in zip(self.layers, features, strict=True)]

    def loss(self, outputs: Sequence[Tensor], boxes: Tensor) -> Tensor:
        """The true `boxes[batch, n, 4]` are as `Grid.boxes` gives them, and padded with empty ones."""
        with torch.autocast(boxes.device.type, enabled=False):
            losses = [_loss(grid, own.permute(0, 2, 3, 1), boxes) for grid, own in zip(GRIDS, outputs, strict=True)]
        return torch.stack(losses).sum() / (len(boxes) * 8 * _USUAL_CELLS)


def _loss(grid: Grid, outputs: Tensor, boxes: Tensor) -> Tensor:
    scene, step, cell, number = _assigned(grid, boxes, outputs.shape[1])
    own, wanted = outputs[scene, step, cell], _wanted(grid, boxes[scene, number], step, cell)
    # Scores count emissions and not cells, so a short one's cells weigh more, and a grid of short steps weighs less.
    emission, usual = scene * boxes.shape[1] + number, (grid.cells / GRIDS[-1].cells) ** 0.25
    weight = (_USUAL_CELLS / emission.bincount()[emission].clamp(min=8)).sqrt()
    shift, width, since, until = (own[:, 1:] - wanted).abs().T
    band_error = (shift / wanted[:, 1].exp()).log1p() * 2 + width
    seen = 0.3 + own[:, 0].detach().sigmoid()  # the box of what cannot be seen would only add noise

    # A cell that has the band wrong should be less sure, so that the grid that has it right wins.
    targets, weights = torch.zeros_like(outputs[..., 0]), torch.full_like(outputs[..., 0], usual)
    targets[scene, step, cell] = (1.2 - band_error.detach() / 2).clamp(0.5, 1)
    weights[scene, step, cell] = weight.clamp(0.7 * usual, 1.5 * usual)
    missed = functional.binary_cross_entropy_with_logits(outputs[..., 0], targets, weights, reduction="sum")
    return 2 * missed + (weight * seen) @ (band_error + (since + until) / 2)


def _wanted(grid: Grid, boxes: Tensor, step: Tensor, cell: Tensor) -> Tensor:
    """The inverse of `Grid.boxes`, as `[n, 4]` without the logit."""
    (start, stop), (low, high) = boxes[:, :2].T / grid.step_samples, (boxes[:, 2:].T + 0.5) * grid.cells
    reaches = ((2 * steps.clamp(max=HORIZON)).asinh() for steps in (step + 0.5 - start, stop - step - 0.5))
    return torch.stack([(low + high) / 2 - cell - 0.5, ((high - low) / 2).log(), *reaches], 1)


def _assigned(grid: Grid, boxes: Tensor, steps: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The scene, step and cell of every cell on a centre line, and the number of the box that it answers for."""
    start, stop, low, high = boxes[..., None].unbind(2)
    times = (torch.arange(steps, device=boxes.device) + 0.5) * grid.step_samples
    places = (torch.arange(grid.cells, device=boxes.device) + 0.5) / grid.cells - 0.5
    outside = ((times - (start + stop) / 2).abs() - (stop - start) / 2) / grid.step_samples
    during = (outside < 0.25) | ((times - (start + stop) / 2).abs() < 0.6 * grid.step_samples)
    distance = (places - (low + high) / 2).abs() * grid.cells
    near = distance < (0.2 * grid.cells * (high - low)).clamp(min=0.75)
    near &= ((high - low) * _SLACK > grid.widths[0]) & (high - low < _SLACK * grid.widths[1]) & (stop > start)
    across, along = torch.where(near, distance, torch.inf), torch.where(during, 4 * outside.clamp(min=0), torch.inf)
    cost, number = (along[..., None] + across[:, :, None]).min(1)
    scene, step, cell = cost.isfinite().nonzero(as_tuple=True)
    return scene, step, cell, number[scene, step, cell]
