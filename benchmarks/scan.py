"""`uavlit scan` beside reading the file and taking SciPy's spectrogram of it.

`python -m benchmarks.scan [GIB]` instead pipes a long stream (10 GiB) through the command, for its peak memory.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.signal import spectrogram

import uavlit
from benchmarks.timing import Row, seconds
from benchmarks.trials.air import HOPPERS, Air, ofdm
from uavlit.signals.draws import Draws
from uavlit.signals.field.receiver import Receiver
from uavlit.signals.field.scenes import render
from uavlit.signals.field.transmitters import Transmitter

RATE_HZ = 20e6
SAMPLES = 4_000_000  # simulated once, then repeated
KINDS = (("FSK", 1e6), ("OFDM", 9e6), ("CHIRP", 0.8e6), ("QAM", 2e6), ("ASK", 0.4e6))
CHANNELS = (("FM", 4e6, -6e6), ("QAM", 1.5e6, -2e6), ("OFDM", 4e6, 3e6), ("FSK", 1e6, 7.5e6))
# The type of each number, what stands for zero, and full scale.
DATATYPES = {"cf32": ("<f4", 0, 1), "ci16": ("<i2", 0, 32767), "ci8": ("i1", 0, 127), "cu8": ("u1", 127.5, 127)}
SCAN = (sys.executable, "-m", "uavlit", "scan", "--json", "--sample-rate", str(RATE_HZ))


def sparse(ofdm_spacing_hz: float | None = 15e3) -> np.ndarray:
    """100 bursts a second, each of 1 ms. With no spacing, this seed's OFDM is lightly loaded: ten bursts for each."""
    plain = {"OFDM": ofdm_spacing_hz}
    numbers = np.random.default_rng(0)
    starts_s = np.arange(0.002, SAMPLES / RATE_HZ, 0.01)
    return _recorded(
        [
            Transmitter(
                label, width_hz, 1e-3, 20, starts, numbers.uniform(-4e6, 4e6, len(starts)).tolist(), plain.get(label)
            )
            for index, (label, width_hz) in enumerate(KINDS)
            for starts in [starts_s[index :: len(KINDS)].tolist()]
        ]
    )


def _sender(label: str, width_hz: float, duration_s: float, period_s: float, center_hz: float) -> Transmitter:
    starts_s = np.arange(0, SAMPLES / RATE_HZ, period_s).tolist()
    return Transmitter(label, width_hz, duration_s, 20, starts_s, [center_hz] * len(starts_s))


def steady() -> np.ndarray:
    """Four signals that never stop."""
    return _recorded([_sender(label, width_hz, 0.05, 0.05, center_hz) for label, width_hz, center_hz in CHANNELS])


def busy() -> np.ndarray:
    """Two signals that never stop, and two that send 400 packets a second between them."""
    timings_s = (0.05, 0.05), (0.05, 0.05), (0.004, 0.005), (0.004, 0.005)
    rows = zip(CHANNELS, timings_s, strict=True)
    return _recorded([_sender(label, width_hz, *timing, center_hz) for (label, width_hz, center_hz), timing in rows])


def crowded() -> np.ndarray:
    """Wi-Fi channel 6 on the air half of the time, with ExpressLRS at 250 Hz and Bluetooth, at 20 to 28 dB.

    Frames last 0.1 to 2 ms, and each is acknowledged. None of this comes from uavlit's simulator.
    """
    numbers = np.random.default_rng(0)
    air = Air(numbers, 2437e6, RATE_HZ, SAMPLES / RATE_HZ)
    wifi = partial(air.send, partial(ofdm, carriers=52, spacing_hz=312.5e3, prefix=0.25), 16.6e6, 20)
    sifs_s, acknowledgement_s, difs_s = 16e-6, 44e-6, 34e-6
    frames_s = numbers.uniform(0.1e-3, 2e-3, round(air.seconds / 2 / (1.05e-3 + acknowledgement_s)))
    exchanges_s = frames_s + sifs_s + acknowledgement_s + difs_s
    idle_s = numbers.dirichlet(np.ones(len(frames_s))) * (air.seconds - exchanges_s.sum())
    starts_s = np.cumsum(idle_s + exchanges_s) - exchanges_s
    wifi(starts_s, frames_s, air.center_hz)
    wifi(starts_s + frames_s + sifs_s, acknowledgement_s, air.center_hz)
    air.hopper(next(link for link in HOPPERS if (link.family, link.period_ms) == ("ExpressLRS", 4)), 25)
    air.bluetooth(20)
    return air.samples / 100


def _recorded(transmitters: list[Transmitter]) -> np.ndarray:
    receiver = Receiver(noise_dbfs=-32, slope_db=2, rolloff_db=6, dc_db=-10)
    return render(transmitters, SAMPLES, RATE_HZ, Draws("benchmark"), receiver).samples


def _stored(samples: np.ndarray, path: Path, repeats: int = 1) -> Path:
    kind, zero, scale = DATATYPES[path.suffix[1:]]
    values = samples.view(np.float32) * scale + zero
    np.tile((values if scale == 1 else values.round()).astype(kind), repeats).tofile(path)
    return path


def _read_and_transform(path: Path) -> None:
    kind, zero, _ = DATATYPES[path.suffix[1:]]
    values = np.fromfile(path, kind).astype(np.float32, copy=False)
    samples = (values - zero if zero else values).view(np.complex64)
    spectrogram(samples, nperseg=1024, noverlap=0, detrend=False, return_onesided=False)


def _command_seconds(path: Path) -> float:
    start = time.perf_counter()
    subprocess.run([*SCAN, "--datatype", path.suffix[1:], path], check=True, capture_output=True)
    return time.perf_counter() - start


def measure() -> Iterator[Row]:
    model, quiet = uavlit.load("field"), sparse()

    def scan(path: Path, gather: Callable[[Iterator], list]) -> None:
        gather(uavlit.scan(path, RATE_HZ, datatype=path.suffix[1:], model=model))

    def row(work: str, path: Path, count: int, gather: Callable[[Iterator], list] = list) -> Row:
        ours, theirs = seconds(partial(scan, path, gather), partial(_read_and_transform, path), budget_s=3)
        return Row(work, count / ours / 1e6, "MS/s", "read + SciPy spectrogram", count / theirs / 1e6)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for datatype in DATATYPES:
            first = row(
                f"scan, 100 bursts a second, {datatype}", _stored(quiet, folder / f"sparse.{datatype}", 4), 4 * SAMPLES
            )
            yield first
        for work, scene in {
            "280 bursts a second": partial(sparse, None),
            "four signals always on": steady,
            "two always on and 400 packets a second": busy,
        }.items():
            yield row(f"scan, {work}, cf32", _stored(scene(), folder / "busy.cf32", 4), 4 * SAMPLES)
        work = "Scan and links, 20 MS/s, Wi-Fi half of the time, ExpressLRS and Bluetooth"
        yield row(work, _stored(crowded(), folder / "busy.cf32", 4), 4 * SAMPLES, uavlit.find_links)
        small_s = _command_seconds(_stored(quiet[: 2**17], folder / "small.cu8"))
        yield Row(f"`uavlit scan`, a small file with start-up ({small_s:.2f} s)", 1 / small_s, "files/s")
        rate = 40 * SAMPLES / _command_seconds(_stored(quiet, folder / "long.cu8", 40)) / 1e6
        yield Row("`uavlit scan`, sparse, 8 s of cu8 with start-up", rate, "MS/s", first.baseline, first.baseline_rate)


def stream(gibibytes: float) -> None:
    """Print the rate and the peak memory of scanning so much cf32 from a pipe."""
    block = sparse().tobytes()
    repeats, start = max(round(gibibytes * 2**30 / len(block)), 1), time.perf_counter()
    with subprocess.Popen([*SCAN, "--datatype", "cf32", "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as scan:
        assert scan.stdin
        for _ in range(repeats):
            scan.stdin.write(block)
        # `ru_maxrss` would count this process too, from which the scan was forked.
        peak_kib = int(Path(f"/proc/{scan.pid}/status").read_text().partition("VmHWM:")[2].split()[0])
    if scan.returncode:
        sys.exit("the scan failed")
    rate = repeats * SAMPLES / (time.perf_counter() - start) / 1e6
    print(f"{repeats * len(block) / 2**30:.1f} GiB at {rate:.1f} MS/s, in at most {peak_kib / 1024:.0f} MiB")


if __name__ == "__main__":
    stream(float(sys.argv[1]) if len(sys.argv) > 1 else 10)
