"""What a file's first bytes show it to be, whatever its name."""

import re
import zlib
from pathlib import Path

from uavlit.errors import UserError
from uavlit.recordings.compressed import unpacked_name
from uavlit.recordings.vita49 import is_vita49

SNIFF_BYTES = 2**18  # several of VITA 49's packets
_MATCHED_BYTES = 4096

_CONTAINERS = {
    "WAV": rb"(RIFF|RF64|BW64)....WAVE",
    "sound": rb"fLaC[\x00\x80]|riff\x2e\x91\xcf\x11|RIFX....WAVE",
    "NumPy": rb"\x93NUMPY",
    "MATLAB 7.3": rb"MATLAB .{117}(\0\x02IM|\x02\0MI)",
    "MATLAB": rb"MATLAB \d\.\d MAT-file",
    "tar": rb".{257}ustar",
    "GNU Radio": rb"[\x07\x09]\x07\x02\x00.{0,140}rx_rate",
    "gzip": rb"\x1f\x8b\x08[\x00-\x1f]",
    "xz": rb"\xfd7zXZ\x00",
}
# These may hold samples. Each has its magic, its extensions, and the way out.
_UNREAD = {
    "a MIDAS BLUE file": (rb"BLUE(EEEI|IEEE)", (".blue",), "convert it with sigmf_convert"),
    "a VITA 49 packet stream": (rb"VRLP", (".vrt", ".vita", ".vita49", ".v49"), "save its payloads as raw samples"),
    "a PyTorch file": (
        rb"PK\x03\x04.{26}[^/]{0,255}/data\.pkl|\x80\x02\x8a\x0a\x6c\xfc\x9c\x46",
        (".pt", ".pth", ".ckpt"),
        "save the tensor with numpy.save",
    ),
    "a NumPy archive": (rb"PK\x03\x04.{26}[ -~]{1,255}\.npy", (), "save the one array with numpy.save"),
    "a Python pickle": (
        rb"\x80[\x04\x05]\x95.{4}\0{4}[\x8c(}\]]",
        (".pkl", ".pickle"),
        "save the array with numpy.save",
    ),
    "an HDF5 file": (rb"\x89HDF\r\n", (), "save the dataset with numpy.save"),
    "a TDMS file": (rb"TDSm.\0\0\0", (), "save the channel as raw samples"),
    "a packet capture": (
        rb"(\xd4\xc3|\x4d\x3c)\xb2\xa1\x02\0|\xa1\xb2(\xc3\xd4|\x3c\x4d)\0\x02|\n\r\r\n.{4}(M<\+\x1a|\x1a\+<M)",
        (),
        "save its payloads as raw samples",
    ),
    "a SigMF collection": (rb"(?!)", (".sigmf-collection",), "give the .sigmf-meta files that it lists"),
}
_FOREIGN = {
    "a power sweep (as from rtl_power or hackrf_sweep)": (
        rb"(\xef\xbb\xbf)?\s*\"?\d{4}-\d\d-\d\d\"?[,;]\s*\"?\d\d:\d\d:[\d.]+\"?([,;]\s*\"?[\d.e+]+\"?){4}"
    ),
    "a Git LFS pointer (fetch the file with `git lfs pull`)": rb"version https://git-lfs",
    "a compressed file (unpack it first)": rb"PK\x03\x04|BZh\d1AY|\x28\xb5\x2f\xfd|7z\xbc\xaf",
    "an image": rb"\x89PNG\r\n|\xff\xd8\xff[\xe0\xe1]..(JFIF|Exif)|GIF8[79]a",
    "a PDF document": rb"%PDF-",
    "compressed audio": rb"ID3[\x02-\x04]\x00|OggS\x00",
    # Eight-bit samples at rest are bytes near 0 or 128, and never make lines of print.
    "text": (
        rb"(\xef\xbb\xbf)?(?=.*[ ,\n])(?=.*\w\w)"
        rb"([ -~\t\r\n]|[\xc2-\xef][\x80-\xbf]{1,2}){12,}+[\xc2-\xef]?[\x80-\xbf]?\Z"
    ),
}


def container_of(head: bytes) -> str | None:
    """The self-describing format that begins with `head`, if any."""
    if head[20:24] in (b"\x10\0\0\0", b"\x18\0\0\0") and head[28:32] == zlib.crc32(head[:28]).to_bytes(4, "little"):
        return "SDRangel"
    return next((kind for kind, magic in _CONTAINERS.items() if re.match(magic, head, re.DOTALL)), None)


def refuse_foreign(name: str, head: bytes) -> None:
    """Stop at a file that would be read as raw samples, yet plainly is something else."""
    start, suffix = head[:_MATCHED_BYTES], unpacked_name(Path(name)).suffix.lower()
    unread = [kind for kind, (magic, _, _) in _UNREAD.items() if re.match(magic, start, re.DOTALL)]
    unread += ["a VITA 49 packet stream"] * is_vita49(head)
    unread += [kind for kind, (_, suffixes, _) in _UNREAD.items() if suffix in suffixes]
    if unread:
        raise UserError(f"{name}: this is {unread[0]}, which is not read; {_UNREAD[unread[0]][2]}")
    for kind, magic in _FOREIGN.items():
        if re.match(magic, start, re.DOTALL):
            raise UserError(f"{name}: this is {kind}, which holds no I/Q samples that can be read")
