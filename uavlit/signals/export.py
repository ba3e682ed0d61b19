"""Writing scenes to disk with the paper's text labels, for use outside uavlit."""

import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from uavlit.errors import UserError
from uavlit.signals.draws import Draws
from uavlit.signals.scenes import BINS, SceneGenerator, Scenes

_AT_ONCE = 250  # as in the fixed training set, so that the same seed gives the same scenes


def export_dataset(
    folder: Path, generator: SceneGenerator, count: int, snrs_db: Sequence[float], seed: int = 0, split: str = "train"
) -> None:
    """Make `folder`, whole or not at all. It must not hold anything yet.

    - `spectra.npy`: complex64 `[count, 1024]`.
    - `snr_db.txt`: a line for each scene.
    - `labels/000000.txt`, ...: a line for each signal, with its label, centre and bandwidth in bins.
    """
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} already exists; name a new or empty folder")
    target = folder.resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex[:12]}")
    try:
        (scratch / "labels").mkdir(parents=True)
        _write(scratch, _batches(generator, count, snrs_db, (seed, split)), count, generator.labels)
        scratch.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _batches(generator: SceneGenerator, count: int, snrs_db: Sequence[float], key: tuple[int, str]) -> Iterator[Scenes]:
    for index, start in enumerate(range(0, count, _AT_ONCE)):
        size, draws = min(_AT_ONCE, count - start), Draws(*key, index)
        yield generator(size, draws, draws.choice(snrs_db, size))


def _write(folder: Path, batches: Iterable[Scenes], count: int, names: Sequence[str]) -> None:
    numbers = iter(range(count))
    with (folder / "spectra.npy").open("wb") as spectra, (folder / "snr_db.txt").open("w") as snrs:
        np.lib.format.write_array_header_1_0(spectra, {"descr": "<c8", "fortran_order": False, "shape": (count, BINS)})
        for scenes in batches:
            spectra.write(scenes.spectra.numpy().astype("<c8").tobytes())
            np.savetxt(snrs, scenes.snr_db.numpy(), fmt="%g")
            for boxes, labels in zip(scenes.boxes.tolist(), scenes.labels.tolist(), strict=True):
                lines = [
                    f"{names[label]} {(low + high) / 2:.3f} {high - low:.3f}\n"
                    for (low, high), label in sorted(zip(boxes, labels, strict=True))
                    if label >= 0
                ]
                (folder / "labels" / f"{next(numbers):06d}.txt").write_text("".join(lines), encoding="utf-8")
