"""A scan's results on stdout, as a table or as JSON Lines."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta

import numpy as np

from uavlit.cli.messages import discard_stdout, printable
from uavlit.monitor.outputs.base import Output, link_numbers, naming_errors
from uavlit.monitor.records import Coverage, Record, to_json
from uavlit.monitor.scanning import receiver_of
from uavlit.recordings.hertz import format_hertz
from uavlit.recordings.recording import Recording, Segment
from uavlit.results import Emission, Link

_COVERAGE_EVERY_S = 1.0
_EMISSION_ROW = "{:>12}  {:>13}  {:>12}  {:>12}  {:<7}  {:>10}  {:>10}  {:>6}  {:>4}"
_LINK_ROW = "{:>4}  {:<26}  {:<3}  {:>10}  {:>7}  {:>11}  {:>9}  {:>8}  {:>6}  {}"


class _Listing(Output):
    """If it `is_optional`, the scan goes on when the reader of stdout leaves, as `head` does."""

    def __init__(self, is_optional: bool = False) -> None:
        self._is_optional = is_optional

    def _print(self, lines: Iterable[str]) -> None:
        text, encoding = "".join(f"{line.rstrip()}\n" for line in lines), sys.stdout.encoding or "utf-8"
        try:
            with naming_errors("stdout"):
                print(text.encode(encoding, "backslashreplace").decode(encoding), end="", flush=True)
        except BrokenPipeError:
            if not self._is_optional:
                raise
            discard_stdout()


class JsonLines(_Listing):
    def __init__(self, name: str | None, is_optional: bool = False) -> None:
        super().__init__(is_optional)
        self._name = name

    def begin(self, recording: Recording) -> None:
        self._receiver = receiver_of(recording, printable(self._name or recording.name))
        self._recording, self._segment = recording, recording.segments[0]
        self._covered: Coverage | None = None
        self._write([self._receiver])

    def samples(self, segment: Segment, chunk: np.ndarray) -> None:
        """After a break in time, a new receiver record moves time 0 so that what follows has the right UTC."""
        if segment is self._segment:
            return
        self._segment = segment
        self._write_coverage()
        if segment.start_utc:
            zero = segment.start_utc - timedelta(seconds=segment.start / self._recording.sample_rate_hz)
            if not self._receiver.start_utc or abs(zero - self._receiver.start_utc) > timedelta(microseconds=2):
                self._receiver = replace(self._receiver, start_utc=zero, band_hz=self._recording.band_hz(segment))
                self._write([self._receiver])

    def found(self, record: Emission | Coverage) -> None:
        if isinstance(record, Emission):
            self._write([record])
            return
        self._covered = replace(record, from_s=self._covered.from_s) if self._covered else record
        if self._covered.to_s - self._covered.from_s >= _COVERAGE_EVERY_S:
            self._write_coverage()

    def grouped(self, emissions: list[Emission], links: list[Link]) -> None:
        self._write_coverage()
        self._write(links)

    def _write_coverage(self) -> None:
        self._write([self._covered] if self._covered else [])
        self._covered = None

    def _write(self, records: Iterable[Record]) -> None:
        self._print(map(to_json, records))


class Table(_Listing):
    """A file's emissions in order of their starts, with their links; a stream's as they are found. Then the links."""

    def __init__(self, is_optional: bool = False) -> None:
        super().__init__(is_optional)
        self._is_first, self._is_live, self._count = True, False, 0
        self._link_lines: list[str] = []

    def begin(self, recording: Recording) -> None:
        self._is_live, self._count, self._link_lines = recording.sample_count is None, 0, []
        self._print([_title(recording)] if self._is_first else ["", _title(recording)])
        self._is_first = False

    def found(self, record: Emission | Coverage) -> None:
        if self._is_live and isinstance(record, Emission):
            self._list([record], [None])

    def grouped(self, emissions: list[Emission], links: list[Link]) -> None:
        first = len(self._link_lines) + 1
        if not self._is_live:
            self._list(emissions, [None if n is None else first + n for n in link_numbers(emissions, links)])
        self._link_lines += [_link_line(number, link) for number, link in enumerate(links, start=first)]

    def end(self, notes: Sequence[str], is_whole: bool) -> None:
        totals = f"{_counted(self._count, 'emission')}, {_counted(len(self._link_lines), 'link')}"
        self._print([totals if is_whole else f"{totals} before the scan stopped"])
        if self._link_lines:
            titles = "link", "name", "UAV", "confidence", "packets", "period (ms)", "hop (ms)", "channels", "SNR dB"
            self._print(["", _LINK_ROW.format(*titles, "also fits"), *self._link_lines])

    def _list(self, emissions: Sequence[Emission], numbers: Sequence[int | None]) -> None:
        if emissions and not self._count:
            titles = "start (s)", "duration (ms)", "low (MHz)", "high (MHz)", "label", "confidence", "power dBFS"
            self._print([_EMISSION_ROW.format(*titles, "SNR dB", "" if self._is_live else "link")])
        self._count += len(emissions)
        self._print(map(_emission_line, emissions, numbers))


def _title(recording: Recording) -> str:
    rate_hz, centers = recording.sample_rate_hz, {segment.center_hz for segment in recording.segments}
    facts = [recording.source.datatype.name, format_hertz(rate_hz, "S/s")]
    facts += [f"{recording.sample_count / rate_hz:.6g} s"] if recording.sample_count else []
    if recording.center_hz is None:
        facts.append("centre unknown (frequencies are offsets)")
    else:
        facts.append(f"centre {format_hertz(recording.center_hz)}")
    facts += [f"then {_counted(len(centers) - 1, 'other')}"] if len(centers) > 1 else []
    return f"{printable(recording.name)}: {', '.join(facts)}"


def _emission_line(emission: Emission, link: int | None) -> str:
    times = f"{emission.start_s:.6f}", f"{emission.duration_s * 1e3:.3f}"
    edges = f"{emission.low_hz / 1e6:.6f}", f"{emission.high_hz / 1e6:.6f}"
    levels = f"{emission.confidence:.2f}", f"{emission.power_db:.1f}", f"{emission.snr_db:.1f}"
    return _EMISSION_ROW.format(*times, *edges, printable(emission.label), *levels, link or "")


def _link_line(number: int, link: Link) -> str:
    naming = number, printable(link.name), "yes" if link.is_uav else "no", f"{link.confidence:.2f}"
    periods = (f"{period_s * 1e3:.3f}" if period_s else "-" for period_s in (link.packet_period_s, link.hop_period_s))
    others = printable(", ".join(link.candidates))
    return _LINK_ROW.format(*naming, len(link.emissions), *periods, len(link.channels_hz), f"{link.snr_db:.1f}", others)


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
