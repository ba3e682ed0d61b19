"""The files were written by GNU Radio 3.10.12: `SAMPLES` in runs of five, with a retuning at the ninth."""

import struct
import warnings
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uavlit.errors import RecordingWarning, UserError
from uavlit.recordings.opening import open_recording

pytestmark = pytest.mark.filterwarnings("error::uavlit.errors.RecordingWarning")

FOLDER = Path(__file__).with_name("gnuradio")
SAMPLES = (np.arange(12) - 6) / 8 + 1j * np.arange(12) / 16
INLINE = (FOLDER / "inline.dat").read_bytes()


def edited(folder, old, new):
    """With the last `old` replaced."""
    (path := folder / "a.dat").write_bytes(new.join(INLINE.rsplit(old, 1)))
    return path


@pytest.mark.parametrize("name", ["inline.dat", "detached.dat", "detached.dat.hdr"])
def test_headers_give_rate_centres_and_time_and_are_no_samples(name):
    recording = open_recording(FOLDER / name)
    np.testing.assert_array_equal(recording.read(), SAMPLES)
    assert recording.sample_rate_hz == 2e6
    assert [(s.start, s.stop, s.center_hz) for s in recording.segments] == [(0, 8, 2437e6), (8, 12, 5800e6)]
    assert recording.start_utc == datetime(2023, 11, 14, 22, 13, 20, 250_000, tzinfo=UTC)


def test_a_time_tag_after_an_overflow_moves_the_segment(tmp_path):
    recording = open_recording(edited(tmp_path, struct.pack(">Q", 1_700_000_000), struct.pack(">Q", 1_700_000_009)))
    assert (recording.segments[1].start_utc - recording.start_utc).total_seconds() == pytest.approx(9, abs=1e-3)


def test_a_relative_rate_is_found_in_the_times():
    """This one has no tags, a sample rate of 2000 and a relative rate of 0.25."""
    with pytest.warns(RecordingWarning, match="say 2000 samples a second, and their times 500"):
        recording = open_recording(FOLDER / "decimated.dat")
    assert (recording.sample_rate_hz, len(recording.segments), recording.start_utc) == (500, 1, None)


def test_a_flowgraph_that_was_killed_loses_no_sample(tmp_path):
    path = edited(tmp_path, b"bytes\x0b" + struct.pack(">Q", 32), b"bytes\x0b" + bytes(8))
    with pytest.warns(RecordingWarning, match="never completed"):
        np.testing.assert_array_equal(open_recording(path).read(), SAMPLES)


def test_a_file_cut_short_is_read_aloud(tmp_path):
    (path := tmp_path / "a.dat").write_bytes(INLINE[:-8])
    with pytest.warns(RecordingWarning, match="truncated"):
        np.testing.assert_array_equal(open_recording(path).read(), SAMPLES[:-1])


def test_a_rate_that_changes_is_refused(tmp_path):
    with pytest.raises(UserError, match="changes part-way"):
        open_recording(edited(tmp_path, struct.pack(">d", 2e6), struct.pack(">d", 1e6)))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.integers(4, len(INLINE) - 1), st.integers(0, 255), max_size=3), st.integers(60, 2000))
def test_any_damage_gives_samples_or_a_message(tmp_path_factory, changes, size):
    path = tmp_path_factory.getbasetemp() / "damaged.dat"
    path.write_bytes(bytes(changes.get(at, byte) for at, byte in enumerate(INLINE[:size])))
    with warnings.catch_warnings(action="ignore"):
        try:
            assert np.isfinite(open_recording(path).read()).all()
        except UserError as error:
            assert "\n" not in str(error)
