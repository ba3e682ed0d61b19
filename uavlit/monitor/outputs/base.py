"""One scan, shown to several outputs at once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from uavlit.errors import UserError
from uavlit.monitor.records import Coverage
from uavlit.monitor.scanning import watch
from uavlit.recordings.recording import Recording, Segment
from uavlit.results import Emission, Link

BATCH_EMISSIONS = 50_000  # links are sought among this many at a time, which keeps memory flat

Grouping = Callable[[list[Emission]], list[Link]]


class Output:
    """Hooks, in the order that they are called for each recording. An output overrides those that it needs."""

    def begin(self, recording: Recording) -> None:
        """May raise `UserError`, to refuse this recording."""

    def samples(self, segment: Segment, chunk: np.ndarray) -> None:
        """A chunk that is about to be scanned."""

    def found(self, record: Emission | Coverage) -> None:
        """As soon as it is known."""

    def grouped(self, emissions: list[Emission], links: list[Link]) -> None:
        """A batch of the emissions already found, in order of their starts, and the links among them."""

    def end(self, notes: Sequence[str], is_whole: bool) -> None:
        """`notes` are the warnings about the recording, and the error that cut it short if it is not whole."""


class Tally(Output):
    """Whether there are results worth storing: those of a whole recording, or emissions from before its damage."""

    def __init__(self) -> None:
        self.has_results = False

    def grouped(self, emissions: list[Emission], links: list[Link]) -> None:
        self.has_results |= bool(emissions)

    def end(self, notes: Sequence[str], is_whole: bool) -> None:
        self.has_results |= is_whole


@contextmanager
def naming_errors(destination: object) -> Iterator[None]:
    """Say which of the outputs it was that a full disk or a missing folder stopped."""
    try:
        yield
    except OSError as error:
        error.filename = str(destination)
        raise


def link_numbers(emissions: Sequence[Emission], links: Sequence[Link]) -> list[int | None]:
    """For each emission, the index of its link."""
    numbers = {id(emission): number for number, link in enumerate(links) for emission in link.emissions}
    return [numbers.get(id(emission)) for emission in emissions]


def scan_to(outputs: Sequence[Output], recording: Recording, model: Any, find_links: Grouping) -> None:
    """Call the outputs' `samples`, `found` and `grouped`. What precedes a damaged sample is grouped too."""
    batch: list[Emission] = []

    def tap(segment: Segment, chunk: np.ndarray) -> None:
        for output in outputs:
            output.samples(segment, chunk)

    def group() -> None:
        emissions = sorted(batch, key=lambda emission: (emission.start_s, emission.low_hz))
        batch.clear()
        links = find_links(emissions) if emissions else []
        for output in outputs:
            output.grouped(emissions, links)

    try:
        for record in watch(recording, model, tap):
            for output in outputs:
                output.found(record)
            if isinstance(record, Emission):
                batch.append(record)
            if len(batch) == BATCH_EMISSIONS:
                group()
    except UserError:
        group()
        raise
    group()
