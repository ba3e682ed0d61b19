"""What the HTML report needs of each recording, gathered in flat memory."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from uavlit.monitor.outputs.base import Output, link_numbers
from uavlit.recordings.recording import Recording, Segment
from uavlit.reports.scan_page.rendering import LinkSummary, Row, Sheet, render
from uavlit.reports.scan_page.waterfall import MAX_COLUMNS, Waterfall
from uavlit.results import Emission, Link
from uavlit.storage import atomic_write

MAX_EMISSIONS = 20_000
_FULL_SIZE_RECORDINGS = 3  # more of them share the room of this many


@contextmanager
def page_output(path: Path, recordings: int) -> Iterator[Output]:
    """One page for all recordings, which replaces `path` when the block ends well."""
    with atomic_write(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        page = _Page(share=min(1, max(1 / 32, _FULL_SIZE_RECORDINGS / recordings)))
        yield page
        file.write(render(page.sheets))


class _Page(Output):
    def __init__(self, share: float) -> None:
        self.sheets: list[Sheet] = []
        self._columns, self._most_emissions = round(MAX_COLUMNS * share), round(MAX_EMISSIONS * share)

    def begin(self, recording: Recording) -> None:
        self._waterfall = Waterfall(recording.sample_count, recording.is_complex, self._columns)
        self._sheet = Sheet(recording)

    def samples(self, segment: Segment, chunk: np.ndarray) -> None:
        self._waterfall.add(chunk)
        self._sheet.sample_count += len(chunk)

    def grouped(self, emissions: list[Emission], links: list[Link]) -> None:
        sheet = self._sheet
        numbers = [None if number is None else len(sheet.links) + number for number in link_numbers(emissions, links)]
        sheet.links += map(LinkSummary.of, links)
        sheet.emission_count += len(emissions)
        sheet.rows = _fair_sample([*sheet.rows, *zip(emissions, numbers, strict=True)], self._most_emissions)

    def end(self, notes: Sequence[str], is_whole: bool) -> None:
        self._sheet.notes, self._sheet.picture = list(notes), self._waterfall.picture()
        self.sheets.append(self._sheet)


def _fair_sample(rows: list[Row], most: int) -> list[Row]:
    """The same number from each link, and from each label outside the links, so that what is rare is kept whole.

    They are drawn by a hash, which favours no time, channel or level however often a sample is sampled again.
    """
    drawn: Counter[object] = Counter()

    def turn(row: Row) -> int:
        drawn[group := row[0].label if row[1] is None else row[1]] += 1
        return drawn[group]

    shuffled = sorted(rows, key=lambda row: zlib.crc32(repr(row[0].start_s).encode()))
    return sorted(shuffled, key=turn)[:most]
