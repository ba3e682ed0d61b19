"""The rate, centre, time and datatype that recorders write into file names. What is in doubt stays unknown."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePath

from uavlit.recordings.datatypes import CF32, Datatype, find_datatype
from uavlit.recordings.hertz import MAX_HZ, parse_hertz

_HIGHEST_USUAL_RATE_HZ = 62e6  # a bare 20M could be a rate or a centre; 433M is a centre
_GQRX = re.compile(r"gqrx_(?P<day>\d{8})_(?P<time>\d{6})_(?P<center>\d{1,12})_(?P<rate>\d{1,12})_fc")
_KIWI = re.compile(r"\d{8}T\d{6}Z_(?P<center>\d{1,12})_")
_URH = re.compile(r"-(?P<center>\d{1,9}(?:_\d{1,9})?[KMG]?)Hz-(?P<rate>\d{1,9}(?:_\d{1,9})?[KMG]?)Sps")
_OSMOCOM = re.compile(r"(?<![A-Za-z\d])f(?P<center>\d\.\d{1,12}e\+?\d\d?)[-_]s(?P<rate>\d\.\d{1,12}e\+?\d\d?)(?!\d)")
_UTC = re.compile(r"(?<!\d)(?P<day>\d{8})[_T](?P<time>\d{6})Z")
_QUANTITY = re.compile(
    r"(?<![A-Za-z\d])(?<!\d[.,])(?P<value>\d{1,12}[kKMG]\d{1,6}|\d{1,12}(?:[.,]\d{1,9})?(?: ?[kKMG]|[mg](?=[HhSs]))?)"
    r" ?(?P<unit>(?i:hz|sps))?(?![A-Za-z\d]|[.,]\d)"
)
_MAYBE_DECIMAL = re.compile(r"(?<![A-Za-z\d])[1-9]\d{1,3}_\d{1,2}(?=M)")  # 433_92MHz, or take 433 at 92 MHz
_SMALL_M = re.compile(r"(?<![A-Za-z\d])(?<!\d[.,])\d{2,4}(\.\d{1,9})?m(?![A-Za-z\d])")  # MHz to rtl_433, or metres
_DATATYPE = re.compile(
    r"(?<![a-z\d])(c[isuf]\d\d?|r[iuf]\d\d?|[fs]c\d\d?|complex\d+[su]?|(?:u?int|float)\d\d?)(_?[lb]e)?(?![a-z\d])"
)


@dataclass(frozen=True)
class Hints:
    """What is said of a recording outside its own bytes."""

    sample_rate_hz: float | None = None
    center_hz: float | None = None
    start_utc: datetime | None = None


def named_datatype(name: str) -> Datatype | None:
    """From the extension, or else spelt in the name, as in `wifi_ci16_le.bin` or `iq_float32.dat`."""
    suffix, name = PurePath(name).suffix.lower(), name.lower()
    if datatype := find_datatype(suffix) or (CF32 if _GQRX.search(name) else None):
        return datatype
    words = [match[0] for match in _DATATYPE.finditer(name)]
    if re.search(r"(?<![a-z])iq(?![a-z])", name):  # without which int16 could be real
        words = [re.sub(r"^(u|i|f)(?:int|nt|loat)", r"c\1", word) for word in words]
    if not words and suffix == ".data":  # rtl_433's before it was .cu8
        words = ["cu8"]
    spelt = {datatype for word in words if (datatype := find_datatype(word))}
    return spelt.pop() if len(spelt) == 1 else None


def parse_name(name: str, known_rate_hz: float | None = None) -> Hints:
    """Read names such as `g001_433.92M_250k.cu8`, `868.625M_2M4`, `HDSDR_20240102_030405Z_7100kHz_RF.wav`."""
    if match := _GQRX.search(name) or _OSMOCOM.search(name) or _URH.search(name):
        rate, center = (parse_hertz(match[part].replace("_", ".")) for part in ("rate", "center"))
    elif match := _KIWI.match(name):
        rate, center = 0, float(match["center"])
    elif known_rate_hz and (match := re.search(rf"_(\d{{7,11}})_{known_rate_hz:.0f}(?!\d)", name)):
        rate, center = 0, float(match[1])
    else:
        rate, center = _rate_and_center(_MAYBE_DECIMAL.sub("", name))
        center = center or _small_m_center(name)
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


def _small_m_center(name: str) -> float:
    """`433.92m`, or `868m` beside a rate such as `250k`. A bare `100m` is more often a distance."""
    has_rate = re.search(r"\d[kK](?![A-Za-z])", name)
    found = {parse_hertz(match[0]) for match in _SMALL_M.finditer(name) if has_rate or len(match[1] or "") > 2}
    is_alone = len(found) == 1 and not re.search(r"\d ?([MG](?![A-Za-z])|[kKMG]?(?i:hz))", name)
    return found.pop() if is_alone else 0


def _start_utc(name: str) -> datetime | None:
    if match := _GQRX.search(name) or _UTC.search(name):
        with suppress(ValueError):  # digits that are no date
            return datetime.strptime(match["day"] + match["time"], "%Y%m%d%H%M%S").replace(tzinfo=UTC)
    return None
