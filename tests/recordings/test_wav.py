import struct

import numpy as np
import pytest

from uavlit.errors import RecordingWarning, UserError
from uavlit.recordings import riff
from uavlit.recordings.opening import open_recording

pytestmark = pytest.mark.filterwarnings("error::uavlit.errors.RecordingWarning")

LEVELS = np.random.default_rng(0).integers(-3000, 3000, (1024, 2)).astype("<i2")
SAMPLES, DATA = LEVELS @ [1, 1j] / 32768, LEVELS.tobytes()


def chunk(kind, body, size=None):
    return kind + struct.pack("<I", len(body) if size is None else size) + body + bytes(len(body) % 2)


FORMAT = chunk(b"fmt ", struct.pack("<HHIIHH", 1, 2, 48000, 192000, 4, 16))


@pytest.fixture
def wav(tmp_path):
    def build(*chunks, magic=b"RIFF", name="a.wav"):
        (path := tmp_path / name).write_bytes(chunk(magic, b"WAVE" + b"".join(chunks)))
        return path

    return build


@pytest.mark.parametrize(
    "chunks",
    [
        [chunk(b"JUNK", b"odd"), FORMAT, chunk(b"data", DATA), chunk(b"LIST", b"INFO text"), chunk(b"id3 ", bytes(9))],
        [FORMAT, *(chunk(b"kiwi", bytes(10)) + chunk(b"data", DATA[at : at + 256]) for at in range(0, 4096, 256))],
        [FORMAT, chunk(b"data", DATA, size=0xFFFFFFFF)],
    ],
    ids=["other chunks", "many data chunks", "size left open"],
)
def test_all_samples_and_nothing_else_are_read(wav, chunks):
    recording = open_recording(wav(*chunks))
    np.testing.assert_array_equal(np.concatenate(list(recording.chunks(recording.segments[0], 100))), SAMPLES)


@pytest.mark.parametrize(("size", "cause"), [(0, "all of them"), (2048, "all of them"), (8192, "truncated")])
def test_a_wrong_size_is_corrected_aloud(wav, size, cause):
    with pytest.warns(RecordingWarning, match=cause):
        np.testing.assert_array_equal(open_recording(wav(FORMAT, chunk(b"data", DATA, size))).read(), SAMPLES)


def test_damage_between_data_chunks_is_reported(wav):
    path = wav(FORMAT, chunk(b"data", DATA[:2048]), chunk(b"kiwi", bytes(10)), chunk(b"\xff\0ta", DATA[2048:]))
    with pytest.warns(RecordingWarning, match="2,056 bytes are unread"):
        assert open_recording(path).sample_count == 512


def test_rf64_reaches_past_4_gib(wav):
    size = 5 * 2**30
    sizes = chunk(b"ds64", struct.pack("<QQQI", 0, size, size // 4, 0))
    path = wav(sizes, FORMAT, chunk(b"data", b"", size=0xFFFFFFFF), magic=b"RF64")
    with path.open("rb+") as file:  # sparse
        file.seek(size - len(DATA), 2)
        file.write(DATA + chunk(b"LIST", b"INFO"))
    recording = open_recording(path)
    np.testing.assert_array_equal(recording.read(size // 4 - 1024), SAMPLES)


def auxi(center_hz):
    time = struct.pack("<8H", 2024, 1, 2, 2, 3, 4, 5, 0)
    return chunk(b"auxi", time * 2 + struct.pack("<I", int(center_hz) % 2**32) + bytes(128))


@pytest.mark.parametrize(
    ("name", "center_hz"),
    [("a.wav", 2437e6), ("2440MHz.wav", 2437e6), ("5800MHz.wav", 5800.25e6), ("10489500kHz.wav", 10489.5e6)],
)
def test_the_auxi_chunk_gives_the_centre_and_the_name_unwraps_it(wav, name, center_hz):
    assert open_recording(wav(FORMAT, auxi(center_hz), chunk(b"data", DATA), name=name)).center_hz == center_hz


@pytest.mark.parametrize(("name", "center_hz"), [("868MHz.wav", 433e6), ("5800MHz.wav", 5800e6)])
def test_a_centre_that_the_name_contradicts_is_named(wav, name, center_hz):
    with pytest.warns(RecordingWarning, match="header says 433 MHz and its name"):
        assert open_recording(wav(FORMAT, auxi(433e6), chunk(b"data", DATA), name=name)).center_hz == center_hz


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16", "utf-8"])
def test_sdr_console_gives_the_centre_in_xml(wav, encoding):
    xml = f'<?xml version="1.0"?><SDR-XML-Root><Definition TimeZoneInfo="{"A" * 900}" RadioCenterFreq="5740000000"/>'
    assert open_recording(wav(FORMAT, chunk(b"auxi", xml.encode(encoding)), chunk(b"data", DATA))).center_hz == 5740e6


def test_endless_chunks_are_refused(wav, monkeypatch):
    monkeypatch.setattr(riff, "MAX_CHUNKS", 100)
    with pytest.raises(UserError, match="at most 100 chunks"):
        open_recording(wav(FORMAT, chunk(b"JUNK", b"") * 100, chunk(b"data", DATA)))
