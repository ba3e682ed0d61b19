"""Fusing what several receivers have stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from uavlit.errors import UserError
from uavlit.monitor.network.fusing import Fuser, Heard, joined_coverage
from uavlit.monitor.network.journal import stored_batches
from uavlit.monitor.records import Coverage, Receiver, Record, read_records
from uavlit.recordings.recording import warn
from uavlit.results import Emission, Link


@dataclass
class Log:
    """One receiver's records."""

    node: str
    receiver: Receiver
    records: list[Record] = field(default_factory=list)


def fuse_files(
    paths: Sequence[Path], fuser: Fuser, same_start: bool = False
) -> tuple[Receiver, list[Emission], list[Coverage]]:
    """Fuse JSON Lines files, or centres' folders. Times count from the earliest start."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise UserError("a file is named twice, and would vote twice")
    logs = [log for path in paths for log in (_journal_logs(path) if path.is_dir() else _file_logs(path))]
    if not logs:
        raise UserError(f"{paths[0]} holds no decisions")
    tuned = [log for log in logs if log.receiver.absolute]
    if tuned and (lost := next((log for log in logs if not log.receiver.absolute), None)):
        raise UserError(f"{lost.node} has no centre frequency, and others do; scan it again with --center-frequency")
    starts = [] if same_start else [log.receiver.start_utc for log in logs if log.receiver.start_utc]
    if starts and (lost := next((log for log in logs if not log.receiver.start_utc), None)):
        raise UserError(f"{lost.node} has no start time, and others do; scan it with --start-utc, or give --same-start")
    if not (starts or same_start) and len(logs) > 1:
        warn(str(paths[0]), "no recording has a start time, so all are taken to have started together")
    first = min(starts, default=None)
    zeros_s = [(start - first).total_seconds() for start in starts] if first else [0.0] * len(logs)
    reports = [Heard.of(log.node, log.records, zero_s).compacted() for log, zero_s in zip(logs, zeros_s, strict=True)]
    band_hz = min(log.receiver.band_hz[0] for log in logs), max(log.receiver.band_hz[1] for log in logs)
    emissions = sorted(fuser.fuse_all(reports), key=lambda emission: (emission.start_s, emission.low_hz))
    heard = {report.node for report in reports if len(report.emissions)}
    for node in sorted(heard - set(fuser.offsets)) if len(heard) > 1 else ():
        warn(node, "few or none of its emissions match another receiver's; see its start time, and --clock-tolerance")
    covered = joined_coverage(np.concatenate([report.covered for report in reports]))
    return Receiver("fused", first, band_hz, bool(tuned)), emissions, covered


def _file_logs(path: Path) -> Iterator[Log]:
    log = None
    for record in read_records(path):
        if isinstance(record, Receiver):
            if log:
                yield log
            log = Log(f"{path} ({record.name})", record)
        elif log is None:
            break
        elif not isinstance(record, Link):
            log.records.append(record)
    if log is None:
        raise UserError(f"{path} does not begin with a receiver record; expected what `uavlit scan --json` writes")
    yield log


def _journal_logs(folder: Path) -> list[Log]:
    logs: dict[tuple[str, str], Log] = {}
    for node, batch in stored_batches(folder):
        logs.setdefault((node, batch.boot), Log(node, batch.receiver)).records += batch.records
    return list(logs.values())
