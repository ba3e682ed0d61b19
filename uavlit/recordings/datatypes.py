"""How samples are stored, and their conversion to and from floats at a full scale of 1."""

import re
from dataclasses import dataclass

import numpy as np

from uavlit.errors import UserError

_ALIASES = {
    "fc32": "cf32",
    "fc64": "cf64",
    "sc8": "ci8",
    "sc16": "ci16",
    "c8": "ci8",
    "c16": "ci16",
    "cfile": "cf32",
    "complex": "cf32",
    "complex64": "cf32",
    "complex128": "cf64",
    # URH counts the bits of a whole sample.
    "complex16s": "ci8",
    "complex16u": "cu8",
    "complex32s": "ci16",
    "complex32u": "cu16",
}
_NAME = re.compile(r"([cr])([isu](?:8|16|32)|f32|f64)(?:_?([lb])e)?")


@dataclass(frozen=True)
class Datatype:
    """A sample of one `component`, or of two (I, then Q) if it `is_complex`."""

    component: np.dtype
    is_complex: bool
    unused_bits: int = 0  # at the top of an integer, as where 24 bits are kept in 32

    @property
    def name(self) -> str:
        """SigMF's name, such as `ci16_le`."""
        order = {"<": "_le", ">": "_be", "|": ""}[self.component.str[0]]
        return f"{'c' if self.is_complex else 'r'}{self.component.kind}{self.component.itemsize * 8}{order}"

    @property
    def sample_bytes(self) -> int:
        return self.component.itemsize * (2 if self.is_complex else 1)

    def decode(self, stored: np.ndarray) -> np.ndarray:
        """Whole samples' bytes as complex64, or float32 if real. The result may share their memory."""
        components = stored.view(self.component)
        with np.errstate(over="ignore", invalid="ignore"):  # what is not finite is refused later, by its position
            values = components.astype(np.float32, copy=False)
        if self.component.kind != "f":
            values *= np.float32(1 / self._full_scale)
        if self.component.kind == "u":
            values -= 1
        return values.view(np.complex64) if self.is_complex else values

    def encode(self, samples: np.ndarray) -> np.ndarray:
        """The components that store `samples`. Integers are rounded, and clip at full scale."""
        values = np.ascontiguousarray(samples, np.complex64 if self.is_complex else np.float32).view(np.float32)
        if self.component.kind == "f":
            return values.astype(self.component, copy=False)
        limits = np.iinfo(self.component)
        levels = (values.astype(np.float64) + (self.component.kind == "u")) * self._full_scale
        return levels.round().clip(limits.min, limits.max).astype(self.component)

    @property
    def _full_scale(self) -> float:
        return 2.0 ** (self.component.itemsize * 8 - self.unused_bits - 1)


def find_datatype(name: str) -> Datatype | None:
    """The datatype with this SigMF name, alias or file extension. It is little-endian unless it says otherwise."""
    name = name.strip().lower().removeprefix(".")
    if not (match := _NAME.fullmatch(_ALIASES.get(name, name))):
        return None
    domain, component, order = match.groups()
    code = f"{'>' if order == 'b' else '<'}{component[0].replace('s', 'i')}{int(component[1:]) // 8}"
    return Datatype(np.dtype(code), domain == "c")


def parse_datatype(name: str) -> Datatype:
    """As `find_datatype`, for a name that must be known."""
    if not (datatype := find_datatype(name)):
        raise UserError(f"unknown datatype {name[:40]!r}; use a SigMF name such as cu8, ci8, ci16_le or cf32_le")
    return datatype


CF32 = parse_datatype("cf32_le")
RF32 = parse_datatype("rf32_le")
