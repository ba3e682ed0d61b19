"""The blind SNR estimator away from its benchmark: other hop timings, band-limited signals, and pure noise."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from uavlit.models.snr.blind import BlindSnr
from uavlit.reports import snr as figures
from uavlit.reports.report import Report
from uavlit.signals.band_limited import MODULATIONS, band_limited
from uavlit.signals.channel import add_noise
from uavlit.signals.draws import Draws
from uavlit.signals.hopping import HoppingGenerator

SAMPLES = 50_176
SNRS_DB = (-10, 0, 10, 20, 30)
SHARES = (0.01, 0.1, 0.5)
DWELLS_AND_CHANNELS = ((256, 49), (512, 16), (3584, 8), (1792, 96))

Source = Callable[[Draws], Tensor]  # one clean record for each of SNRS_DB


def transfer_study(model: BlindSnr, records: int, report: Report) -> None:
    """`records` of each signal, shared among `SNRS_DB`. A record that is taken for noise counts as uncovered."""
    truth_db, rows, summary = torch.tensor(SNRS_DB), [], {}
    for name, source in _sources().items():
        draws = Draws("test", "transfer", name)
        received = (add_noise(source(draws), truth_db, draws) for _ in range(max(1, records // len(SNRS_DB))))
        results = [[model.measure(record) for record in batch] for batch in received]
        found = torch.tensor([[(each.snr_db, each.low_db, each.high_db) for each in batch] for batch in results])
        errors = found - truth_db[:, None]
        summary[name] = _summary(errors.flatten(0, 1))
        rows += [{"signal": name, "snr_db": db, **_summary(errors[:, at])} for at, db in enumerate(SNRS_DB)]
    report.metrics["transfer"] = summary
    report.table("transfer", [{"signal": name, **values} for name, values in summary.items()])
    report.table("transfer_by_snr", rows)
    report.figure("transfer", figures.transfer(rows))
    report.metrics["noise_taken_for_signal"] = {
        str(samples): _false_alarms(model, records, samples) for samples in (1024, SAMPLES)
    }


def _sources() -> dict[str, Source]:
    sources: dict[str, Source] = {
        f"hops of {dwell}, {channels} channels": partial(_hopping, dwell, channels)
        for dwell, channels in DWELLS_AND_CHANNELS
    }
    for modulation in MODULATIONS:
        for share in SHARES:
            for kind in ("real", "complex"):
                source = partial(band_limited, modulation, share, len(SNRS_DB), SAMPLES, real=kind == "real")
                sources[f"{modulation}, {share:.0%}, {kind}"] = source
    return sources


def _hopping(dwell: int, channels: int, draws: Draws) -> Tensor:
    link = HoppingGenerator(SAMPLES // dwell, dwell, channels, channel_spacing=0.4 / (channels - 1), fading="hop")
    return link(torch.tensor(SNRS_DB), draws)[1]


def _summary(errors: Tensor) -> dict[str, Any]:
    """`errors[records, 3]` are those of the estimate and of the interval's ends."""
    estimate, low, high = errors.T
    return {
        "mae_db": float(estimate.abs().nanmean()),
        "bias_db": float(estimate.nanmean()),
        "coverage": float(((low <= 0) & (high >= 0)).float().mean()),
        "taken_for_noise": int(estimate.isnan().sum()),
    }


def _false_alarms(model: BlindSnr, records: int, samples: int) -> float:
    draws = Draws("test", "noise", samples)
    kinds = [torch.float32, torch.complex64] * records
    return sum(model.measure(draws.normal(samples, dtype=kind)).reason is None for kind in kinds) / len(kinds)
