"""From values at their own times to samples. Nothing here reads a value back from the device."""

from torch import Tensor


def interpolate(values: Tensor, position: Tensor) -> Tensor:
    """Read each row of `values` at a fractional `position` of 0 or more, linearly, and around again past its end."""
    before = position.fmod(values.shape[1]).long()
    slope = values.roll(-1, 1) - values
    return values.gather(1, before).addcmul_(slope.gather(1, before), position.frac())


def steps(levels: Tensor, durations: Tensor, samples: int) -> Tensor:
    """Hold `levels[batch, k]` for `durations[batch, k]` samples each. A sample on an edge takes its share of both."""
    edges = durations.expand(levels.shape)[:, :-1].cumsum(1).clamp(max=samples)
    jumps, index = levels.diff(), edges.long()
    late = jumps * edges.frac()
    changes = levels.new_zeros(len(levels), samples + 2).scatter_add_(1, index, jumps - late)
    return changes.scatter_add_(1, index + 1, late)[:, :samples].cumsum(1).add_(levels[:, :1])
