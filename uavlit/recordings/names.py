"""The rate, centre and time that recorders write into file names. What a name leaves in doubt stays unknown."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from uavlit.recordings.hertz import MAX_HZ, parse_hertz

_HIGHEST_USUAL_RATE_HZ = 62e6  # a bare 20M could be a rate or a centre; 433M is a centre
_GQRX = re.compile(r"gqrx_(?P<day>\d{8})_(?P<time>\d{6})_(?P<center>\d{1,12})_(?P<rate>\d{1,12})_fc")
_KIWI = re.compile(r"\d{8}T\d{6}Z_(?P<center>\d{1,12})_")
_URH = re.compile(r"-(?P<center>\d{1,9}(?:_\d{1,9})?[KMG]?)Hz-(?P<rate>\d{1,9}(?:_\d{1,9})?[KMG]?)Sps")
_UTC = re.compile(r"(?<!\d)(?P<day>\d{8})[_T](?P<time>\d{6})Z")
_QUANTITY = re.compile(
    r"(?<![A-Za-z\d])(?<!\d[.,])(?P<value>\d{1,12}[kKMG]\d{1,6}|\d{1,12}(?:[.,]\d{1,9})?(?: ?[kKMG]|[mg](?=[HhSs]))?)"
    r" ?(?P<unit>(?i:hz|sps))?(?![A-Za-z\d]|[.,]\d)"
)
_MAYBE_DECIMAL = re.compile(r"(?<![A-Za-z\d])[1-9]\d{1,3}_\d{1,2}(?=M)")  # 433_92MHz, or take 433 at 92 MHz


@dataclass(frozen=True)
class Hints:
    """What is said of a recording outside its own bytes."""

    sample_rate_hz: float | None = None
    center_hz: float | None = None
    start_utc: datetime | None = None


def is_gqrx(name: str) -> bool:
    return bool(_GQRX.search(name))


def parse_name(name: str, known_rate_hz: float | None = None) -> Hints:
    """Read names such as `g001_433.92M_250k.cu8`, `868.625M_2M4`, `HDSDR_20240102_030405Z_7100kHz_RF.wav`."""
    if match := _GQRX.search(name) or _URH.search(name):
        rate, center = (parse_hertz(match[part].replace("_", ".")) for part in ("rate", "center"))
    elif match := _KIWI.match(name):
        rate, center = 0, float(match["center"])
    elif known_rate_hz and (match := re.search(rf"_(\d{{7,11}})_{known_rate_hz:.0f}(?!\d)", name)):
        rate, center = 0, float(match[1])
    else:
        rate, center = _rate_and_center(_MAYBE_DECIMAL.sub("", name))
    return Hints(rate if 0 < rate <= MAX_HZ else None, center if 0 < center <= MAX_HZ else None, _start_utc(name))


def _rate_and_center(name: str) -> tuple[float, float]:
    """Each is 0 where it is unknown."""
    found: dict[str, list[float]] = {"hz": [], "sps": [], "": []}
    for match in _QUANTITY.finditer(name):
        value, unit = match["value"].replace(",", "."), (match["unit"] or "").lower()
        is_band_name = not unit and re.fullmatch(r"\d(\.\d)?G", value)  # 5G, 2.4G
        if (unit or re.search("[kKMG]", value)) and not is_band_name and parse_hertz(value):
            found[unit].append(parse_hertz(value))
    centers, rates, bare = found["hz"], found["sps"], found[""]
    rate_like = [value for value in bare if value <= _HIGHEST_USUAL_RATE_HZ]
    centers += [value for value in bare if value > _HIGHEST_USUAL_RATE_HZ]
    if len(rate_like) == 2 and not centers and not rates and rate_like[0] > rate_like[1]:
        centers, rates = rate_like[:1], rate_like[1:]  # 27.145M_250k
    elif rates and not centers:
        centers = rate_like
    elif not rates and (centers or all(value < 1e6 for value in rate_like) or re.search(r"\d[kK](?![A-Za-z])", name)):
        rates = rate_like  # for rtl_433, a lone 2048k is a rate
    if len(centers) == 2 and min(centers) <= _HIGHEST_USUAL_RATE_HZ < max(centers):
        centers = [max(centers)]  # the other is a rate or a bandwidth
    return (rates[0] if len(set(rates)) == 1 else 0), (centers[0] if len(set(centers)) == 1 else 0)


def _start_utc(name: str) -> datetime | None:
    if match := _GQRX.search(name) or _UTC.search(name):
        with suppress(ValueError):  # digits that are no date
            return datetime.strptime(match["day"] + match["time"], "%Y%m%d%H%M%S").replace(tzinfo=UTC)
    return None
