"""Emissions as CSV."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import TextIO

from uavlit.monitor.outputs.base import Output, link_numbers, naming_errors
from uavlit.recordings.recording import Recording
from uavlit.reports.cells import inert
from uavlit.results import Emission, Link
from uavlit.storage import atomic_write

_FIELDS = [field.name for field in fields(Emission)]


@contextmanager
def csv_output(path: Path) -> Iterator[Output]:
    """One table for all recordings, which replaces `path` when the block ends well."""
    with (
        atomic_write(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield _Spreadsheet(path, file)


class _Spreadsheet(Output):
    def __init__(self, path: Path, file: TextIO) -> None:
        self._path, self._writer = path, csv.writer(file)
        self._writer.writerow([*_FIELDS, "link", "link_name", "file"])

    def begin(self, recording: Recording) -> None:
        self._name, self._earlier_links = recording.name, 0

    def grouped(self, emissions: list[Emission], links: list[Link]) -> None:
        with naming_errors(self._path):
            for emission, number in zip(emissions, link_numbers(emissions, links), strict=True):
                link = ("", "") if number is None else (self._earlier_links + number + 1, links[number].name)
                self._writer.writerow(map(inert, [*attrgetter(*_FIELDS)(emission), *link, self._name]))
        self._earlier_links += len(links)
