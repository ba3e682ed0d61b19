import json
import re
from dataclasses import asdict
from datetime import UTC, datetime

import numpy as np
import pytest

from uavlit.errors import RecordingWarning, UserError
from uavlit.monitor.records import Coverage, Receiver, from_json, read_records, to_json
from uavlit.results import Emission, Link

EMISSION = Emission(0.5, 0.25, 1e6, 2e6, "FSK", 0.75, -30, 12)
VERSION_1 = """\
{"type": "receiver", "name": "roof", "start_utc": "2025-01-01T00:00:00Z", "band_hz": [0, 3e6], "absolute": false, "version": 1}
{"type": "emission", "start_s": 0.5, "duration_s": 0.25, "low_hz": 1e6, "high_hz": 2e6, "label": "FSK", "confidence": 0.75, "power_db": -30, "snr_db": 12}
{"type": "coverage", "from_s": 0, "to_s": 1, "band_hz": [0, 3e6]}
"""  # noqa: E501
RECORDS = [Receiver("roof", datetime(2025, 1, 1, tzinfo=UTC), (0, 3e6), False), EMISSION, Coverage(0, 1, (0, 3e6))]


@pytest.mark.parametrize("record", [*RECORDS, Link("unknown", [], False, 0.5, 0.1, None, [1.5e6], 12, [EMISSION])])
def test_records_come_back_as_they_were(record):
    assert from_json(to_json(record)) == record


def test_an_emission_has_its_fields_and_a_type_even_from_numpy_numbers():
    numpy_made = Emission(np.float32(0.5), *list(asdict(EMISSION).values())[1:])
    assert json.loads(to_json(numpy_made)) == {"type": "emission", **asdict(EMISSION)}


def test_a_version_1_file_is_read_as_an_editor_may_save_it(tmp_path):
    (tmp_path / "a").write_bytes(("\ufeff" + VERSION_1.replace("\n", "\r\n\r\n")).encode())
    assert list(read_records(tmp_path / "a")) == RECORDS


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"version": 1', '"version": 2', "line 1: it has version 2"),
        ("00Z", "00", "time zone"),
        ("-30", "NaN", "line 2: emission.power_db"),
        ("2e6", "1e5", "low_hz must lie below"),
        ('"FSK"', '"\\u001b"', "printable"),
        ('"coverage"', "[]", "line 3: its type is none of"),
        ("[0, 3e6]}", "[" * 10**5, "Invalid JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_named(tmp_path, old, new, fault):
    (tmp_path / "a").write_text(VERSION_1.replace(old, new))
    with pytest.raises(UserError, match=fault):
        list(read_records(tmp_path / "a"))


def test_a_last_line_that_a_kill_cut_off_is_left_out_with_a_warning(tmp_path):
    (tmp_path / "a").write_text(VERSION_1[:-20])
    with pytest.warns(RecordingWarning, match="cut off"):
        assert list(read_records(tmp_path / "a")) == RECORDS[:2]


def test_a_mangled_line_is_read_or_refused():
    random, lines = np.random.default_rng(0), VERSION_1.splitlines()
    strays, refused = ["", "1e999", "-", "null", "{}", "[]", '"', "9" * 5000, "\0", "\\ud800", "true"], 0
    for number in range(1500):
        pieces = re.findall(r"[\w.]+|\W", lines[number % 3])
        pieces[random.integers(len(pieces))] = strays[random.integers(len(strays))]
        try:
            assert from_json(to_json(record := from_json("".join(pieces)))) == record
        except UserError as error:
            refused += str(error).isprintable()
    assert 1000 < refused < 1500
