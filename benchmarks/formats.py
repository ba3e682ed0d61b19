"""Reading each kind of file beside NumPy's plain read of its bytes, and each output beside a scan without it."""

import gzip
import io
import lzma
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np
import scipy.io
import sigmf
import soundfile

from benchmarks.scan import RATE_HZ, sparse
from benchmarks.timing import Row, seconds
from uavlit.cli.main import main
from uavlit.recordings.annotations import write_sigmf
from uavlit.recordings.datatypes import parse_datatype
from uavlit.recordings.opening import open_recording


def _files(samples: np.ndarray, folder: Path) -> Iterator[tuple[str, Path]]:
    for name in ("cu8", "ci8", "ci16", "cf32", "cf64"):
        parse_datatype(name).encode(samples).tofile(path := folder / f"raw.{name}")
        yield name, path
    for subtype in ("PCM_U8", "PCM_16", "PCM_24", "FLOAT"):
        soundfile.write(path := folder / "a.wav", samples.view(np.float32).reshape(-1, 2), int(RATE_HZ), subtype)
        yield f"WAV, {subtype}", path
    for suffix, pack in (("gz", partial(gzip.compress, compresslevel=1)), ("xz", partial(lzma.compress, preset=0))):
        (path := folder / f"raw.ci8.{suffix}").write_bytes(pack((folder / "raw.ci8").read_bytes()))
        yield f"ci8, {suffix}", path
    np.save(path := folder / "a.npy", samples)
    yield "NumPy", path
    scipy.io.savemat(path := folder / "a.mat", {"iq": samples})
    yield "MATLAB", path
    pair = write_sigmf(folder / "pair", samples, RATE_HZ)
    yield "SigMF", pair.with_suffix(".sigmf-data")
    sigmf.fromfile(pair).archive(path := folder / "a.sigmf")
    yield "SigMF archive", path


def _read(path: Path) -> None:
    recording = open_recording(path, RATE_HZ)
    for _ in recording.chunks(recording.segments[0]):
        pass


def _scan(path: Path, *flags: object) -> None:
    with redirect_stdout(io.StringIO()):
        if main(["scan", str(path), "--sample-rate", str(RATE_HZ), *map(str, flags)]):
            raise RuntimeError("the scan failed")


def measure() -> Iterator[Row]:
    samples = np.tile(sparse(), 3)
    millions = len(samples) / 1e6
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kind, path in _files(samples, folder):
            ours, theirs = seconds(partial(_read, path), partial(np.fromfile, path, np.uint8), budget_s=0.3)
            yield Row(f"read, {kind}", millions / ours, "MS/s", "its bytes, undecoded", millions / theirs)
        plain = partial(_scan, folder / "raw.cf32")
        for flag, *target in (["--json"], ["--csv", "out.csv"], ["--sigmf", "out"], ["--report", "out.html"]):
            ours, theirs = seconds(partial(plain, flag, *map(folder.joinpath, target)), plain, budget_s=0.3)
            yield Row(f"`uavlit scan {flag}`, sparse, cf32", millions / ours, "MS/s", "the table", millions / theirs)
