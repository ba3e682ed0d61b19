"""The page's text: its markup, style and scripts, with the results as JSON. Users' text is shown only as text."""

import base64
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from string import Template
from typing import Any

from uavlit.recordings.recording import Recording
from uavlit.reports.scan_page.waterfall import Picture
from uavlit.results import Emission, Link

_SCRIPTS = ("drawing.js", "waterfall.js", "links.js", "table.js", "page.js")
_MOST_DESCRIPTION = 500

Row = tuple[Emission, int | None]  # with the index of its link


@dataclass(frozen=True)
class LinkSummary:
    """A link without its emissions."""

    name: str
    candidates: list[str]
    is_uav: bool
    confidence: float
    packet_period_s: float | None
    hop_period_s: float | None
    channels: int
    snr_db: float
    packets: int

    @classmethod
    def of(cls, link: Link) -> "LinkSummary":
        naming = link.name, link.candidates, link.is_uav, link.confidence
        periods = link.packet_period_s, link.hop_period_s
        return cls(*naming, *periods, len(link.channels_hz), link.snr_db, len(link.emissions))


@dataclass
class Sheet:
    """What the page shows of one recording. `rows` are some or all of its emissions."""

    recording: Recording
    sample_count: int = 0
    emission_count: int = 0
    rows: list[Row] = field(default_factory=list)
    links: list[LinkSummary] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    picture: Picture | None = None


def render(sheets: Sequence[Sheet]) -> str:
    """One HTML document, which loads nothing else."""

    def asset(name: str) -> str:
        return files(__package__).joinpath(name).read_text(encoding="utf-8")

    results = json.dumps([_plain(sheet) for sheet in sheets], separators=(",", ":"), default=lambda value: value.item())
    return Template(asset("page.html")).substitute(
        style=asset("page.css"),
        script="\n".join(map(asset, _SCRIPTS)),
        results=results.replace("<", "\\u003c").replace(">", "\\u003e"),  # so that no name can end the element
    )


def _plain(sheet: Sheet) -> dict[str, Any]:
    recording, picture = sheet.recording, sheet.picture
    rate_hz = recording.sample_rate_hz
    return {
        "name": recording.name,
        "description": str(recording.metadata.get("global", {}).get("core:description") or "")[:_MOST_DESCRIPTION],
        "datatype": recording.source.datatype.name,
        "sample_rate_hz": rate_hz,
        "center_hz": recording.center_hz,
        "start_utc": recording.start_utc and recording.start_utc.strftime("%Y-%m-%d %H:%M:%S UTC"),
        "duration_s": max(1, sheet.sample_count) / rate_hz,
        "segments": [
            [segment.start / rate_hz, (segment.stop or sheet.sample_count) / rate_hz, *recording.band_hz(segment)]
            for segment in recording.segments
        ],
        "picture": picture
        and {
            "source": "data:image/png;base64," + base64.b64encode(picture.png).decode(),
            "column_s": picture.column_samples / rate_hz,
            "span_db": [picture.floor_db, picture.peak_db],
        },
        "notes": sheet.notes,
        "links": [asdict(link) for link in sheet.links],
        "emission_count": sheet.emission_count,
        "rows": sorted((_row(emission, link) for emission, link in sheet.rows), key=lambda row: row[:3]),
    }


def _row(emission: Emission, link: int | None) -> list[Any]:
    times = round(emission.start_s, 8), float(f"{emission.duration_s:.6g}")
    edges = round(emission.low_hz, 1), round(emission.high_hz, 1)
    levels = round(emission.confidence, 2), round(emission.power_db, 1), round(emission.snr_db, 1)
    return [*times, *edges, emission.label, *levels, link]
