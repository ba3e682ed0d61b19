"""Scanning each file in turn. A bad one is reported, and the rest go on."""

import argparse
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path
from typing import Any

from uavlit.cli.messages import plain_warnings, say
from uavlit.cli.scanning.destinations import check_destinations, open_destinations, refuse_overwriting
from uavlit.cli.scanning.interrupts import Interruptible
from uavlit.cli.scanning.listing import JsonLines, Table
from uavlit.cli.scanning.progress import ProgressBar
from uavlit.errors import UserError
from uavlit.monitor.finding.models import scanning_models
from uavlit.monitor.links.grouping import find_links
from uavlit.monitor.outputs.base import Grouping, Output, Tally, scan_to
from uavlit.recordings.opening import open_recording
from uavlit.recordings.recording import Recording


class _NothingScannedError(Exception):
    """Leaves the files that the outputs would have replaced as they were."""


def scan_files(arguments: argparse.Namespace) -> int:
    """The exit status: 0 if every file was scanned whole, 130 if Ctrl-C ended a stream, else 1."""
    check_destinations(arguments)
    _warn_of_missing_prefixes(arguments)
    grouping = partial(find_links, table=arguments.links)
    grouping([])  # a faulty table is refused before any scanning
    model = cache(partial(scanning_models, arguments.model))  # a file's error does not wait for the model
    whole: list[bool] = []
    companions: set[Path] = set()  # a shell's * lists a sidecar, and both files of a SigMF pair
    with suppress(_NothingScannedError), ExitStack() as stack:
        files, tally = open_destinations(arguments, stack), Tally()
        listing = JsonLines(arguments.name, bool(files)) if arguments.json else Table(bool(files))
        outputs = [*files, tally, listing, stack.enter_context(ProgressBar())]
        for path in (path for path in arguments.files if Path(path) not in companions):
            with plain_warnings() as notes:
                if not (recording := _opened(path, arguments)):
                    whole.append(False)
                    continue
                refuse_overwriting(arguments, recording.files)
                companions |= set(recording.files) - {Path(path)}
                model()  # before Ctrl-C comes to mean the end of the recording
                with Interruptible(recording) as interruptible:
                    whole.append(_scanned(interruptible, outputs, model(), grouping, notes))
            if interruptible.was_interrupted and not whole[-1]:
                raise KeyboardInterrupt
            if interruptible.was_interrupted:
                say("interrupted; the stream is reported up to here")
                return 130
        if not tally.has_results:
            raise _NothingScannedError
    return 0 if all(whole) else 1


def _warn_of_missing_prefixes(arguments: argparse.Namespace) -> None:
    for flag, value, least_hz in (
        ("--sample-rate", arguments.sample_rate, 1e3),
        ("--center-frequency", arguments.center_frequency, 1e4),
    ):
        if value and 1 < value < least_hz:  # a rate of 1 is the usual way to ask for cycles a sample
            say(f"warning: {flag} {value:g} is taken as {value:g} Hz; for MHz, write {value:g}M")


def _opened(path: str, arguments: argparse.Namespace) -> Recording | None:
    try:
        recording = open_recording(
            path, arguments.sample_rate, arguments.center_frequency, arguments.datatype, arguments.channel
        )
    except UserError as error:
        say(error)
        return None
    return _started_at(recording, arguments.start_utc) if arguments.start_utc else recording


def _started_at(recording: Recording, start_utc: datetime) -> Recording:
    """Later segments keep their distance from the first."""
    first, *later = recording.segments
    shift = start_utc - first.start_utc if first.start_utc else timedelta()
    later = [replace(s, start_utc=first.start_utc and s.start_utc and s.start_utc + shift) for s in later]
    return replace(recording, segments=(replace(first, start_utc=start_utc), *later))


def _scanned(
    interruptible: Interruptible,
    outputs: Sequence[Output],
    model: Any,
    grouping: Grouping,
    notes: list[str],
) -> bool:
    recording, begun = interruptible.recording, []
    try:
        for output in outputs:
            output.begin(recording)
            begun.append(output)
        scan_to(outputs, recording, model, grouping)
        is_whole = not interruptible.was_interrupted or (recording.sample_count is None and interruptible.has_samples)
    except UserError as error:
        say(error)
        notes.append(str(error))
        is_whole = False
    for output in reversed(begun):
        output.end(notes, is_whole)
    return is_whole
