"""What a file's first bytes show it to be, whatever its name."""

import re

from uavlit.errors import UserError

SNIFF_BYTES = 4096

_CONTAINERS = {
    "WAV": rb"(RIFF|RF64|BW64)....WAVE",
    "sound": rb"fLaC[\x00\x80]|riff\x2e\x91\xcf\x11|RIFX....WAVE",
    "NumPy": rb"\x93NUMPY",
    "MATLAB": rb"MATLAB \d\.\d MAT-file",
    "tar": rb".{257}ustar",
}
_FOREIGN = {
    "a power sweep (as from rtl_power or hackrf_sweep)": (
        rb"(\xef\xbb\xbf)?\s*\"?\d{4}-\d\d-\d\d\"?[,;]\s*\"?\d\d:\d\d:[\d.]+\"?([,;]\s*\"?[\d.e+]+\"?){4}"
    ),
    "a Git LFS pointer (fetch the file with `git lfs pull`)": rb"version https://git-lfs",
    "a compressed file (unpack it first)": (
        rb"\x1f\x8b\x08[\x00-\x1f]|PK\x03\x04|\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd|7z\xbc\xaf"
    ),
    "an image": rb"\x89PNG\r\n|\xff\xd8\xff[\xe0\xe1]..(JFIF|Exif)|GIF8[79]a",
    "a PDF document": rb"%PDF-",
    "an HDF5 file": rb"\x89HDF\r\n",
    "compressed audio": rb"ID3[\x02-\x04]\x00|OggS\x00",
    # Eight-bit samples at rest are bytes near 0 or 128, and never make lines of print.
    "text": (
        rb"(\xef\xbb\xbf)?(?=.*[ ,\n])(?=.*\w\w)"
        rb"([ -~\t\r\n]|[\xc2-\xef][\x80-\xbf]{1,2}){12,}+[\xc2-\xef]?[\x80-\xbf]?\Z"
    ),
}


def container_of(head: bytes) -> str | None:
    """The self-describing format that begins with `head`, if any."""
    return next((kind for kind, magic in _CONTAINERS.items() if re.match(magic, head, re.DOTALL)), None)


def refuse_foreign(name: str, head: bytes) -> None:
    """Stop at a file that would be read as raw samples, yet plainly is something else."""
    for kind, magic in _FOREIGN.items():
        if re.match(magic, head, re.DOTALL):
            raise UserError(f"{name}: this is {kind}, which holds no I/Q samples that can be read")
