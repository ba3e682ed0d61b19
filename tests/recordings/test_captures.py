import json
import tarfile
import warnings
from dataclasses import astuple
from datetime import UTC, datetime

import numpy as np
import pytest
import sigmf
from hypothesis import given, settings
from hypothesis import strategies as st

from uavlit.errors import RecordingWarning, UserError
from uavlit.recordings.annotations import read_annotations, write_sigmf
from uavlit.recordings.opening import open_recording
from uavlit.results import Emission

pytestmark = pytest.mark.filterwarnings("error::uavlit.errors.RecordingWarning")

LEVELS = np.random.default_rng(0).integers(-128, 128, (1000, 2)).astype("i1")
SAMPLES, DATA = LEVELS @ [1, 1j] / 128, LEVELS.tobytes()


def core(**fields):
    return {f"core:{key}": value for key, value in fields.items()}


def pair(folder, captures=(), annotations=(), data=DATA, **header):
    header = core(**{"datatype": "ci8", "sample_rate": 1000, "version": "1.2.0"} | header)
    (folder / "a.sigmf-data").write_bytes(data)
    document = {"global": header, "captures": captures, "annotations": annotations}
    (folder / "a.sigmf-meta").write_text(json.dumps(document))
    return folder / "a.sigmf-meta"


def spans(recording):
    return [(segment.start, segment.stop, segment.center_hz) for segment in recording.segments]


@pytest.mark.parametrize(("offset", "first"), [(0, 0), (5000, 5000), (5000, 0)])
def test_headers_trailers_and_offsets_move_no_sample(tmp_path, offset, first):
    captures = [
        core(sample_start=first, frequency=1e6, header_bytes=3),
        core(sample_start=first + 300, frequency=1e6, header_bytes=5),
        core(sample_start=first + 700, frequency=2e6, header_bytes=7),
    ]
    data = b"abc" + DATA[:600] + b"12345" + DATA[600:1400] + b"ABCDEFG" + DATA[1400:] + b"end"
    annotations = [core(sample_start=offset + 800, label="x")]
    path = pair(tmp_path, captures, annotations, data, offset=offset, trailing_bytes=3)
    recording = open_recording(path)
    assert spans(recording) == [(0, 700, 1e6), (700, 1000, 2e6)]
    np.testing.assert_array_equal(recording.read(), SAMPLES)
    assert astuple(*read_annotations(recording))[:5] == (0.8, 0.2, 2e6 - 500, 2e6 + 500, "x")
    assert spans(open_recording(path, center_frequency=5e6)) == [(0, 700, 5e6), (700, 1000, 6e6)]


@pytest.mark.parametrize("channel", range(3))
def test_one_channel_of_several_is_read(tmp_path, channel):
    data = np.stack([np.roll(LEVELS, shift, axis=0) for shift in range(3)], axis=1).tobytes()
    captures = [core(sample_start=0, frequency=1e6), core(sample_start=300, frequency=2e6, header_bytes=3)]
    path = pair(tmp_path, captures, data=data[:1800] + b"abc" + data[1800:], num_channels=3)
    recording = open_recording(path, channel=channel)
    assert spans(recording) == [(0, 300, 1e6), (300, 1000, 2e6)]
    np.testing.assert_array_equal(recording.read(), np.roll(SAMPLES, channel))


@pytest.mark.parametrize(("name", "channel"), [("a.sigmf-meta", 2), ("a.sigmf-meta", -1), ("1000k.cs8", 1)])
def test_a_channel_that_is_not_there_is_refused(tmp_path, name, channel):
    pair(tmp_path, num_channels=2)
    (tmp_path / "1000k.cs8").write_bytes(DATA)
    with pytest.raises(UserError, match=f"no channel {channel}"):
        open_recording(tmp_path / name, channel=channel)


def test_a_break_in_time_starts_a_segment(tmp_path):
    captures = [
        core(sample_start=0, datetime="2024-01-02T03:04:05.000000000Z", global_index=0),
        core(sample_start=200, datetime="2024-01-02T03:04:05.2Z", global_index=200),
        core(sample_start=400, datetime="2024-01-02T03:05:00Z"),
        core(sample_start=600, global_index=9000),
    ]
    recording = open_recording(pair(tmp_path, captures))
    assert spans(recording) == [(0, 400, None), (400, 600, None), (600, 1000, None)]
    assert recording.start_utc == datetime(2024, 1, 2, 3, 4, 5, tzinfo=UTC)


def test_captures_that_overlap_in_time_are_named_and_put_in_order(tmp_path):
    starts = [(0, 1e6), (250, 1e6), (500, 2e6)]
    captures = [core(sample_start=at, frequency=hz, datetime="2024-01-02T03:04:05Z") for at, hz in starts]
    with pytest.warns(RecordingWarning, match="overlap in time by up to 0.5 s"):
        recording = open_recording(pair(tmp_path, captures))
    assert spans(recording) == [(0, 500, 1e6), (500, 1000, 2e6)]
    assert recording.segments[1].start_utc == datetime(2024, 1, 2, 3, 4, 5, 500_000, tzinfo=UTC)


@pytest.mark.parametrize("name", ["a", "a.sigmf-data", "a.sigmf-meta"])
def test_either_file_or_the_stem_opens_the_pair(tmp_path, name):
    pair(tmp_path)
    assert open_recording(tmp_path / name).sample_count == 1000


@pytest.mark.parametrize(
    "fields",
    [
        {"annotations": [core(sample_start=900, sample_count=200)]},
        {"captures": [core(sample_start=0), core(sample_start=2000)]},
        {"sha512": "0" * 128},
    ],
)
def test_data_that_falls_short_of_its_metadata_is_reported(tmp_path, fields):
    with pytest.warns(RecordingWarning, match="truncated"):
        assert spans(open_recording(pair(tmp_path, **fields))) == [(0, 1000, None)]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"sample_rate": None}, "--sample-rate"),
        ({"sample_rate": -1}, "positive"),
        ({"sample_rate": "fast"}, "global/core:sample_rate"),
        ({"datatype": "ci12"}, "--datatype"),
        ({"num_channels": 2}, "2 channels; give --channel"),
        ({"num_channels": 2, "datatype": "ri8"}, "not I/Q"),
        ({"dataset": "gone.bin"}, "no 'gone.bin' beside it"),
        ({"dataset": "../a.sigmf-data"}, "beside it"),
        ({"data": b""}, "empty"),
        ({"captures": [core(sample_start=-1)]}, "captures/0/core:sample_start"),
        ({"hw": json.loads("[" * 70 + "]" * 70)}, "nest at most"),
    ],
)
def test_faulty_metadata_is_named(tmp_path, fields, cause):
    with pytest.raises(UserError, match=cause):
        open_recording(pair(tmp_path, **fields))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), ('{"global": {', "truncated"), ("[" * 10**5, "nest"), ("[]," * 2**20, "at most")],
    ids=range(4),
)
def test_metadata_that_is_not_json_is_named(tmp_path, text, cause):
    (path := pair(tmp_path)).write_text(text)
    with pytest.raises(UserError, match=f"metadata .*{cause}"):
        open_recording(path)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"annotations": [core(sample_start=10.5)]}, "annotations/0/core:sample_start.*not used"),
        ({"extensions": [{"name": "packed", "version": "1.0.0", "optional": False}]}, "requires: packed"),
        ({"captures": [core(sample_start=0, frequency=1e6), core(sample_start=500)]}, "no core:frequency"),
        ({"captures": [core(sample_start=0, frequency=1e6), core(sample_start=0, frequency=2e6)]}, "different centres"),
    ],
)
def test_a_flaw_that_moves_no_sample_earns_a_warning(tmp_path, fields, cause):
    with pytest.warns(RecordingWarning, match=cause):
        np.testing.assert_array_equal(open_recording(pair(tmp_path, **fields)).read(), SAMPLES)


def test_no_recording_in_an_archive_is_passed_over(tmp_path):
    with tarfile.open(tmp_path / "two.sigmf", "w") as archive:
        for name in ("a", "b"):
            archive.add(pair(tmp_path), f"{name}/{name}.sigmf-meta")
    with pytest.raises(UserError, match="2 recordings"):
        open_recording(tmp_path / "two.sigmf")


VALUES = st.sampled_from(
    [0, 1, 7, 500, 2**63 - 1, 10**400, -1, 0.5, float("nan"), None, True, "", "7", [], {}, "9999-12-31"]
)


def sections(*keys):
    return st.dictionaries(st.sampled_from(keys), VALUES, max_size=2)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    sections("sample_rate", "offset", "trailing_bytes", "dataset", "num_channels", "sha512", "datatype"),
    st.lists(sections("sample_start", "frequency", "datetime", "header_bytes", "global_index"), max_size=3),
)
def test_any_metadata_gives_segments_that_tile_the_samples_or_a_message(tmp_path_factory, header, captures):
    path = pair(tmp_path_factory.getbasetemp(), [core(**capture) for capture in captures], **header)
    with warnings.catch_warnings(action="ignore"):
        try:
            recording = open_recording(path)
        except UserError as error:
            assert "\n" not in str(error)
        else:
            chunks = [chunk for segment in recording.segments for chunk in recording.chunks(segment)]
            np.testing.assert_array_equal(np.concatenate(chunks), recording.read())


@pytest.mark.parametrize("datatype", ["cu8", "ci8", "ci16_le", "cf32_le"])
def test_what_is_written_reads_back_here_and_in_the_sigmf_package(tmp_path, datatype):
    truth = [Emission(0.5, 0.25, 990, 1100, "FSK", 1, -20, 15), Emission(0.1, 0.1, 700, 800, "ASK", 1, -30, 5)]
    path = write_sigmf(tmp_path / "a.b", np.split(SAMPLES, 4), 1000, 1000, truth, datatype)
    theirs = sigmf.fromfile(path)
    with warnings.catch_warnings(action="error"):
        theirs.validate()
    np.testing.assert_array_equal(theirs.read_samples(), SAMPLES)
    assert read_annotations(open_recording(path)) == truth[::-1]
    assert read_annotations(open_recording(path, center_frequency=2000))[0].low_hz == 1700
