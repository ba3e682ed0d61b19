"""Whether bytes are samples of the datatype that they are said to be.

Another datatype is named only if it has a shorter description length, and the bytes also show the mark that this
mix-up leaves. Either alone would accuse clipped recordings, or simulated ones that are far from Gaussian.
"""

import numpy as np

from uavlit.errors import UserError
from uavlit.recordings.datatypes import Datatype
from uavlit.recordings.entropy import RANDOM_BITS, centered, description_bits, is_possible, two_level_bits
from uavlit.recordings.recording import warn

CHECKED_BYTES = 2**22  # from the start
_BLOCK_BYTES, _FEWEST_BLOCKS, _MOST_BLOCKS = 1024, 4, 32
_WIDE = [np.dtype(order + code) for order in "<>" for code in ("i2", "u2", "f4", "f8", "i4", "u4")]
_COMPONENTS = [np.dtype("i1"), np.dtype("u1"), *_WIDE]  # the more usual first

_LEAST_GAIN_BITS, _TIE_BITS, _TWO_LEVEL_GAIN_BITS = 0.3, 0.15, 0.05  # a byte
_LEAST_FLOAT_GAIN_BITS = 1.2  # a byte; floats read as integers gain 1.5, and BPSK at half scale 1.1
_LEAST_SIGN_GAIN_BITS = 0.9  # a value; 16-QAM at full scale gains 0.6
_RAIL, _RAIL_SHARE = 0.92, 0.005  # of full scale; random integers have 0.08 beyond it
_CLIPPED_SHARE = 0.04  # of a block's values, at its two extremes
_NEAR_MEAN_SHARE = 0.09  # within a quarter of the RMS: 0.20 of Gaussian noise, 0.11 of a tone
_FEW_LEVELS = 10
_IQ_POWER_RATIO = 3


def check_datatype(name: str, stored: np.ndarray, datatype: Datatype, is_given: bool) -> None:
    """Stop if the bytes are plainly of another datatype; only warn if the user gave this one."""
    if not (fitting := better_datatype(stored, datatype)):
        return
    if is_given:
        warn(name, f"the samples look like {fitting.name}, and are read as {datatype.name} as asked")
    else:
        raise UserError(
            f"{name}: the samples look like {fitting.name}, not {datatype.name}; "
            f"give --datatype {fitting.name}, or --datatype {datatype.name} if you are sure"
        )


def better_datatype(stored: np.ndarray, stated: Datatype) -> Datatype | None:
    """The datatype that fits the bytes `stored` clearly better than `stated`, if one does."""
    blocks = _varying_blocks(stored, stated.component)
    if len(blocks) < _FEWEST_BLOCKS:
        return None
    with np.errstate(all="ignore"):  # wrong readings overflow
        bits = {each: description_bits(blocks, each).mean() for each in {stated.component, *_COMPONENTS}}
        most = min(min(bits.values()) + _TIE_BITS, bits[stated.component] - _LEAST_GAIN_BITS, RANDOM_BITS)
        fitting = (Datatype(each, stated.is_complex) for each in _COMPONENTS if bits[each] < most)
        return next((other for other in fitting if _shows_mix_up(blocks, stated.component, other)), None)


def _varying_blocks(stored: np.ndarray, stated: np.dtype) -> np.ndarray:
    """Bytes of shape `[blocks, bytes]`, spread over `stored`. Silence, and a signal with no Q, tell nothing."""
    blocks = stored[: len(stored) // _BLOCK_BYTES * _BLOCK_BYTES].reshape(-1, _BLOCK_BYTES)
    quadrature = blocks.view(f"u{stated.itemsize}")[:, 1::2]
    varying = np.flatnonzero((quadrature != quadrature[:, :1]).any(axis=1))
    return blocks[varying[:: max(1, -(-len(varying) // _MOST_BLOCKS))]]


def _shows_mix_up(blocks: np.ndarray, stated: np.dtype, fitting: Datatype) -> bool:
    """Whether the bytes bear the mark of `fitting` read as `stated`."""
    other = fitting.component
    if stated.kind == "f" and is_possible(blocks.view(stated)).mean() < 0.5:
        return True
    is_narrower = other.itemsize < stated.itemsize
    if not _is_filled(blocks, other) or ((fitting.is_complex or is_narrower) and not _is_circular(blocks, other)):
        return False
    if stated.kind == "f":  # the low halves of wider floats are impossible, or else padding
        is_swapped = fitting.is_complex and other.itemsize == stated.itemsize
        return other.kind == "f" and (is_narrower or is_swapped or _is_padded(blocks, other))
    # With the other sign the rails are neighbours, so a clipped signal passes for a faint one.
    blocks = blocks if other.kind == "f" else blocks[~_is_clipped(blocks, stated)]
    if len(blocks) < _FEWEST_BLOCKS or (other.itemsize > stated.itemsize and _is_two_level(blocks, stated, other)):
        return False
    gain_bits = _gain_bits(blocks, stated, other)
    if other.kind == "f":
        return gain_bits > _LEAST_FLOAT_GAIN_BITS
    if gain_bits < _LEAST_GAIN_BITS or _reads_alike(blocks, stated, other):
        return False
    if is_narrower or _is_padded(blocks, other):
        return True
    if other.itemsize == stated.itemsize:
        is_enough = other.kind == stated.kind or gain_bits * other.itemsize > _LEAST_SIGN_GAIN_BITS
        return is_enough and bool(_wraps(blocks, stated).all())
    return bool(_wraps(blocks, stated).any())


def _is_two_level(blocks: np.ndarray, stated: np.dtype, wider: np.dtype) -> bool:
    """BPSK or OOK along one axis passes for the low half of a wider value, but is shorter with I and Q coded apart."""
    return (description_bits(blocks, wider) - two_level_bits(blocks, stated)).mean() > _TWO_LEVEL_GAIN_BITS


def _reads_alike(blocks: np.ndarray, stated: np.dtype, other: np.dtype) -> bool:
    """Where 8 bits were stretched to 16, both bytes hold the signal, and either order gives it."""
    ours, theirs = (centered(blocks, each).ravel() for each in (stated, other))
    return len(ours) == len(theirs) and np.std(ours - theirs) < 0.1 * np.std(ours)


def _gain_bits(blocks: np.ndarray, stated: np.dtype, other: np.dtype) -> float:
    return float((description_bits(blocks, stated) - description_bits(blocks, other)).mean())


def _is_clipped(blocks: np.ndarray, component: np.dtype) -> np.ndarray:
    """For each block, whether I or Q swings through the middle and piles up at a rail, or is pinned there."""
    values = np.sort(Datatype(component, False).decode(blocks).reshape(len(blocks), -1, 2), axis=1)
    is_outer = np.abs(values) > _RAIL
    is_extreme = (values == values[:, :1]) | (values == values[:, -1:])
    at_rail, beside_rail = (is_outer & is_extreme).mean(axis=1), (is_outer & ~is_extreme).mean(axis=1)
    level_share = (1 - at_rail) / (np.diff(values, axis=1) > 0).sum(axis=1)  # what any level would hold
    is_piled = (at_rail > _CLIPPED_SHARE) & (at_rail > beside_rail) & (at_rail > 3 * level_share)
    return (is_piled & ~is_outer.all(axis=1)).any(axis=1) | _is_pinned(blocks, component)


def _is_pinned(blocks: np.ndarray, component: np.dtype) -> np.ndarray:
    """For each block, whether I or Q lies mostly on the very rails.

    In 8 bits, so does faint noise of the other sign, so there it must keep to one. An unsigned 0 may be padding.
    """
    values, limits = blocks.view(component).reshape(len(blocks), -1, 2), np.iinfo(component)
    at_top, at_bottom = (values == limits.max).mean(axis=1), (values <= -limits.max).mean(axis=1)
    is_pinned = np.maximum(at_top, at_bottom) > 0.9 if component.itemsize == 1 else at_top + at_bottom > 0.5
    return is_pinned.any(axis=1)


def _wraps(blocks: np.ndarray, component: np.dtype) -> np.ndarray:
    """For I and Q, whether it comes as near the rails as values do that wrap around."""
    values = Datatype(component, False).decode(blocks)
    return (np.abs(values) > _RAIL).reshape(-1, 2).mean(axis=0) > _RAIL_SHARE


def _is_padded(blocks: np.ndarray, component: np.dtype) -> bool:
    """Whether, in most blocks, the lowest byte is constant or the highest only extends the sign."""
    if component.itemsize == 1:
        return False
    by_weight = blocks.view(component).astype(component.newbyteorder("<")).view(np.int8)
    by_weight = by_weight.reshape(len(blocks), -1, component.itemsize)
    is_constant = (by_weight[..., 0] & 0x7F == 0).all(axis=1)
    is_extension = (by_weight[..., -1] == by_weight[..., -2] >> 7).mean(axis=1) > 0.98
    return (is_constant | is_extension).mean() > 0.5


def _is_filled(blocks: np.ndarray, component: np.dtype) -> bool:
    """Noise has values near its mean, and leaves no level out. A constellation has a hole, or a few levels."""
    levels = np.unique(blocks.view(component)).astype(np.float64)
    if len(levels) < _FEW_LEVELS and (component.kind == "f" or np.ptp(levels) > 2 * len(levels)):
        return False
    values = centered(blocks, component)
    rms = values.std(axis=(1, 2), keepdims=True)
    reach = 0.25 * rms + (0 if component.kind == "f" else 0.5 * np.sign(rms))
    return (np.abs(values) < reach).mean() > _NEAR_MEAN_SHARE


def _is_circular(blocks: np.ndarray, component: np.dtype) -> bool:
    """A receiver's I and Q are about equally strong and uncorrelated, which the halves of one value are not."""
    values = centered(blocks, component)
    values = np.nan_to_num(values / values.std(axis=(1, 2), keepdims=True))
    weaker, stronger = np.linalg.eigvalsh((values @ values.swapaxes(1, 2)).sum(axis=0))
    return stronger < _IQ_POWER_RATIO * weaker
