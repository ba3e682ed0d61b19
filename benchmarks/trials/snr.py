"""`python -m benchmarks.trials.snr`: `measure_snr` on real receivers' silence, on shaped floors and on `hopping_blind`.

The signals and floors are made here, apart from those that the network learned from. It calls only public names, so
it can also be run against an earlier release.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from scipy import fft, ndimage, signal

import uavlit
from benchmarks.trials.real_bursts import ABSENT, RECORDINGS
from benchmarks.trials.standards import noise
from uavlit.recordings.opening import read_chunks

SAMPLES, RECORDS, PER_SILENCE, HOPPING_RECORDS = 50_176, 150, 20, 1000
SNR_DB = (-5, 15)
SIGNALS = ("tone", "FSK", "QAM", "OFDM", "burst", "hops")
# Recordings whose transmitter is off for a while.
SILENT = (
    "rtl_433_tests/*.cu8",
    "rtl_433_names/*.cu8",
    "urh/fsk.complex",
    "urh/homematic.complex32s",
    "urh/ook_overshoot.complex16s",
    "estevez_nbiot/*.sigmf-meta",
    "rtlamr/sample.bin",
    "more/p25_cqpsk_vc.cu8",
    "more/phantom3_*.cf32",
    "more/phantom2_one_hop.cf32",
    "more/cv2x_huawei.cf32",
)
STRETCH, FEWEST_STRETCHES, MOST_STRETCHES = 1024, 12, 64

Rng = np.random.Generator
Floor = Callable[[Rng, np.ndarray], np.ndarray]  # dB, against frequency from -1 to 1

FLOORS: dict[str, Floor] = {
    "white": lambda rng, x: 0 * x,
    "droop": lambda rng, x: -rng.uniform(1, 10) * x**2,
    "tilt": lambda rng, x: rng.uniform(-5, 5) * x,
    "ripple": lambda rng, x: rng.uniform(0.3, 2) * np.cos(np.pi * rng.uniform(1, 4) * x + rng.uniform(0, 7)),
    "roll-off": lambda rng, x: -rng.uniform(1, 10) * abs(x) ** rng.uniform(4, 16),
    "all four": lambda rng, x: _mixed(rng, x),
    "channel filter": lambda rng, x: _channel_filter(rng, len(x)),
}


def main() -> None:
    print(
        "| Floor | Records | MAE (dB) | Interval covers | Taken for noise | Noise alone given an SNR |\n"
        + "|---" * 6
        + "|"
    )
    for number, (name, floor) in enumerate(FLOORS.items()):
        rng = np.random.default_rng([100, number])
        _report(name, (_trial(rng, _shaped(rng, floor), 1) for _ in range(RECORDS)))
    rng = np.random.default_rng(101)
    _report("all four, and the gain moves", (_trial(rng, _shaped(rng, _mixed), 1, _gain(rng)) for _ in range(RECORDS)))
    if RECORDINGS.is_dir():
        rng = np.random.default_rng(102)
        _report("real receivers' silence", (_trial(rng, silence, PER_SILENCE) for silence in _silences()))
    else:
        print(f"Skipped: {ABSENT}")
    _hopping_blind()


def _trial(rng: Rng, floor: np.ndarray, count: int, gain: np.ndarray | float = 1) -> tuple[bool, list[list[float]]]:
    """Whether `floor` alone is given an SNR, and the errors of estimate and interval for `count` signals on it."""
    floor = (floor - floor.mean()) / floor.std()
    density = signal.welch(floor, nperseg=64, return_onesided=False)[1]
    reach = 0.45 * np.mean(density > np.median(density[:8]) / 10)  # signals stay within the passband
    errors = []
    for snr_db in rng.uniform(*SNR_DB, count):
        wave = 10 ** (snr_db / 20) * _signal(rng, len(floor), reach)
        truth_db = 10 * math.log10(np.var(gain * wave) / np.var(gain * floor))
        found = uavlit.measure_snr(gain * (floor + wave))
        errors.append([found.snr_db - truth_db, found.low_db - truth_db, found.high_db - truth_db])
    return uavlit.measure_snr(gain * floor).reason is None, errors


def _report(name: str, trials: Iterable[tuple[bool, list[list[float]]]]) -> None:
    alarms, errors = zip(*trials, strict=True)
    estimate, low, high = np.concatenate(errors).T
    scores = f"{np.nanmean(abs(estimate)):.2f} | {np.mean((low < 0) & (high > 0)):.1%} | {np.isnan(estimate).sum()}"
    print(f"| {name} | {len(estimate)} | {scores} | {sum(alarms)} of {len(alarms)} |", flush=True)


def _signal(rng: Rng, samples: int, reach: float) -> np.ndarray:
    """Of power 1, on 1 to 30% of the band, within `reach` of its centre in cycles a sample."""
    kind, share = rng.choice(SIGNALS), min(0.01 * 30 ** rng.random(), reach)
    count, time_ = round(samples * share), np.arange(samples)
    points = (2 * rng.integers(4, size=(count + 128, 2)) - 3) @ [1, 1j]
    carrier = np.full(samples, rng.uniform(-1, 1) * (reach - share / 2))
    if kind == "tone":
        baseband = np.ones(count, complex)
    elif kind in ("FSK", "hops"):
        baseband = np.exp(0.25j * np.pi * np.sign(points.real).repeat(2).cumsum())
    elif kind == "OFDM":
        symbols = fft.ifft(points[: len(points) // 64 * 64].reshape(-1, 64) * (abs(np.arange(64) - 32) > 7))
        baseband = np.hstack([symbols[:, -16:], symbols]).ravel()
    else:
        baseband = signal.upfirdn(signal.firwin(33, 0.6), points, 2)[32:]
    if kind == "hops":
        carrier = rng.uniform(-1, 1, samples)[time_ // 1024] * (reach - share / 2)
    wave = signal.resample(baseband[:count], samples) * np.exp(2j * np.pi * carrier.cumsum())
    if kind == "burst":
        wave *= abs(time_ / samples - rng.uniform(0.3, 0.7)) < rng.uniform(0.03, 0.25)
    return wave / np.sqrt(np.mean(abs(wave) ** 2))


def _shaped(rng: Rng, floor: Floor) -> np.ndarray:
    return fft.ifft(noise(rng, SAMPLES) * 10 ** (floor(rng, 2 * fft.fftfreq(SAMPLES)) / 20))


def _mixed(rng: Rng, x: np.ndarray) -> np.ndarray:
    level_db = sum(rng.random() * FLOORS[name](rng, x) for name in ("droop", "tilt", "ripple", "roll-off"))
    return level_db * min(1, 10 / np.ptp(level_db))


def _channel_filter(rng: Rng, size: int) -> np.ndarray:
    response = fft.fft(signal.firwin(rng.choice([31, 63, 101]), rng.uniform(0.3, 0.9)), size)
    return 10 * np.log10(abs(response) ** 2 + 10 ** rng.uniform(-6, -3))


def _gain(rng: Rng) -> np.ndarray:
    """A step of up to 10 dB, or a drift of up to 3 dB each way."""
    time_ = np.linspace(0, 1, SAMPLES)
    step_db = rng.uniform(-10, 10) * (time_ > rng.uniform(0.2, 0.8))
    drift_db = rng.uniform(0, 3) * np.sin(rng.uniform(2, 7) * time_ + rng.uniform(0, 7))
    return 10 ** ((step_db if rng.random() < 0.5 else drift_db) / 20)


def _silences() -> Iterator[np.ndarray]:
    """Each recording's longest run at its quietest level and without a burst. Its spurs and humps stay in."""
    for path in sorted(path for pattern in SILENT for path in RECORDINGS.glob(pattern)):
        samples = next(read_chunks(path, "cu8" if path.suffix == ".bin" else None, 1 << 21))
        stretches = samples[: len(samples) // STRETCH * STRETCH].reshape(-1, STRETCH)
        spectra = signal.welch(
            stretches - samples.mean(), nperseg=64, noverlap=0, detrend=False, return_onesided=False
        )[1]
        is_quiet = abs(np.log(spectra.sum(1) / np.quantile(spectra.sum(1), 0.1))) < math.log(1.3)
        is_quiet &= (spectra < 3 * np.median(spectra[is_quiet], 0)).all(1)
        run = ndimage.label(ndimage.binary_erosion(is_quiet))[0]
        lengths = np.bincount(run, minlength=2)[1:]
        if lengths.max() >= FEWEST_STRETCHES:
            yield stretches[run == lengths.argmax() + 1][:MOST_STRETCHES].ravel()


def _hopping_blind() -> None:
    """`python evaluate.py checkpoint=snr` scores this protocol in full; here it is timed, by the processor's clock."""
    import torch

    from uavlit.signals.draws import Draws
    from uavlit.signals.hopping import HoppingGenerator

    torch.set_num_threads(1)
    link, draws, errors, seconds = HoppingGenerator(fading="hop", gain_db=40), Draws("test", "trial"), [], 0.0
    uavlit.estimate_snr(link(torch.zeros(1), draws)[0][0])
    for snrs_db in torch.linspace(-10, 10, HOPPING_RECORDS).split(20):
        records, start = link(snrs_db, draws)[0].numpy(), time.process_time()
        errors += [uavlit.estimate_snr(record) - db for record, db in zip(records, snrs_db.tolist(), strict=True)]
        seconds += time.process_time() - start
    rate = HOPPING_RECORDS * link.samples / seconds / 1e6
    print(f"\n`hopping_blind`, {HOPPING_RECORDS} records: MAE {np.mean(np.abs(errors)):.4f} dB, at {rate:.1f} MS/s")


if __name__ == "__main__":
    main()
