import bz2
import gzip
import json
import lzma
import struct
import subprocess
import sys
import tracemalloc
import warnings
import zlib
from datetime import UTC, datetime
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import sigmf
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from uavlit.cli.main import main
from uavlit.errors import RecordingWarning, UserError
from uavlit.recordings.baseband import to_baseband
from uavlit.recordings.opening import open_recording, read_chunks

pytestmark = pytest.mark.filterwarnings("error::uavlit.errors.RecordingWarning")

LEVELS = np.random.default_rng(0).integers(-128, 128, (3000, 2))  # exact in every datatype
PAIRS = LEVELS / 128
SAMPLES = (PAIRS @ [1, 1j]).astype(np.complex64)


def sound(**options):
    return lambda path: soundfile.write(path, PAIRS, 48000, **options)


def mat(**variables):
    return lambda path: scipy.io.savemat(path, variables, do_compression=True)


def mat73(**variables):
    """As MATLAB lays it out: a text block, then HDF5 with the axes reversed and complex numbers as two fields."""

    def write(path):
        with h5py.File(path, "w", userblock_size=512) as file:
            for key, value in variables.items():
                array = np.atleast_2d(value).T.copy()
                part = array.real.dtype
                array = array.view([("real", part), ("imag", part)]) if np.iscomplexobj(array) else array
                kind = {"float64": "double", "float32": "single", "uint16": "char"}.get(part.name, part.name)
                file.create_dataset(key, data=array, compression="gzip").attrs["MATLAB_class"] = np.bytes_(kind)
            file.create_group("#refs#")
        with path.open("rb+") as file:
            file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")

    return write


def sdriq(bits, time=0):
    header = struct.pack("<IQQII", 2_000_000, 5_800_000_000, time, bits, 0)
    data = (LEVELS << (bits - 8)).astype("<i2" if bits == 16 else "<i4").tobytes()
    return lambda path: path.write_bytes(header + struct.pack("<I", zlib.crc32(header)) + data)


def packed(library, data):
    return lambda path: path.write_bytes(library.compress(data))


def by_sigmf(path):
    sigmf.fromarray(SAMPLES).tofile(path)


WRITERS = {
    "a.cu8": (LEVELS + 128).astype("u1").tofile,
    "a.cs8": LEVELS.astype("i1").tofile,
    "a.C8": LEVELS.astype("i1").tofile,
    "a.complex16s": LEVELS.astype("i1").tofile,
    "a.complex16u": (LEVELS + 128).astype("u1").tofile,
    "a.complex32s": (LEVELS * 256).astype("<i2").tofile,
    "a.complex32u": (LEVELS * 256 + 32768).astype("<u2").tofile,
    "a.C16": (LEVELS * 256).astype("<i2").tofile,
    "a.cs16": (LEVELS * 256).astype("<i2").tofile,
    "a.ci16_be": (LEVELS * 256).astype(">i2").tofile,
    "a.cs32": (LEVELS * 2**24).astype("<i4").tofile,
    "a.cf64": PAIRS.tofile,
    **dict.fromkeys(["a.cf32", "a.cfile", "a.fc32", "a.complex", "gqrx_20240102_030405_1_2_fc.raw"], SAMPLES.tofile),
    **{f"{kind}.wav": sound(subtype=kind) for kind in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")},
    "rf64.wav": sound(format="RF64"),
    "extensible.wav": sound(format="WAVEX"),
    "wav_without_extension": sound(format="WAV"),
    "a.flac": sound(),
    "a.w64": sound(),
    "complex.npy": lambda path: np.save(path, SAMPLES),
    "row.npy": lambda path: np.save(path, SAMPLES[None].astype(">c16")),
    "columns.npy": lambda path: np.save(path, PAIRS),
    "int_columns.npy": lambda path: np.save(path, LEVELS.astype("i1")),
    "rows.npy": lambda path: np.save(path, PAIRS.T.copy()),
    "transposed.npy": lambda path: np.save(path, PAIRS.T),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(PAIRS)),
    "complex.mat": mat(x=SAMPLES, time=np.arange(3000.0), note="text"),
    "columns.mat": mat(x=PAIRS),
    "parts.mat": mat(I=PAIRS[:, 0], Q=PAIRS[:, 1]),
    "complex73.mat": mat73(x=SAMPLES, time=np.arange(3000.0), note=np.arange(9, dtype="u2")),
    "column73.mat": mat73(x=SAMPLES[:, None].astype(complex)),
    "columns73.mat": mat73(x=PAIRS),
    "rows73.mat": mat73(x=LEVELS.T.astype("i1")),
    "parts73.mat": mat73(I=PAIRS[:, 0], Q=PAIRS[:, 1]),
    "16.sdriq": sdriq(16),
    "24.sdriq": sdriq(24),
    "sdriq_by_another_name.cu8": sdriq(16),
    "gfile001.data": (LEVELS + 128).astype("u1").tofile,
    "wifi_ci16_be_take2.bin": (LEVELS * 256).astype(">i2").tofile,
    "a.cs8.gz": packed(gzip, LEVELS.astype("i1").tobytes()),
    "a.cs8.xz": packed(lzma, LEVELS.astype("i1").tobytes()),
    **dict.fromkeys(["a.sigmf-meta", "a.sigmf", "a.sigmf.gz", "a.sigmf.xz", "a.sigmf.zip"], by_sigmf),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_samples_however_it_is_read(tmp_path, name):
    WRITERS[name](tmp_path / name)
    recording = open_recording(tmp_path / name, sample_rate=1e6)
    chunks = list(recording.chunks(recording.segments[0], size=701))
    assert {chunk.dtype for chunk in chunks} == {np.dtype(np.complex64)}
    assert recording.sample_count == len(SAMPLES)
    np.testing.assert_array_equal(np.concatenate(chunks), SAMPLES)
    np.testing.assert_array_equal(recording.read(2900, 500), SAMPLES[2900:])
    np.testing.assert_array_equal(list(read_chunks(tmp_path / name, None, 1000)), np.split(SAMPLES, 3))


@pytest.mark.parametrize("name", ["capture", "capture.bin", "wrong.cu8", "raw.wav"])
def test_arguments_outrank_the_name(tmp_path, name):
    SAMPLES.tofile(path := tmp_path / f"433.92M_250k_{name}")
    recording = open_recording(path, sample_rate="2.4M", center_frequency=0, datatype="cf32")
    assert (recording.sample_rate_hz, recording.center_hz) == (2.4e6, 0)
    np.testing.assert_array_equal(recording.read(), SAMPLES)


@pytest.mark.parametrize("save", [mat, mat73])
def test_a_matlab_file_gives_its_rate_and_centre(tmp_path, save):
    save(iq=SAMPLES, Fs=2e6, center_frequency=915e6)(tmp_path / "a.mat")
    recording = open_recording(tmp_path / "a.mat")
    assert (recording.sample_rate_hz, recording.center_hz) == (2e6, 915e6)


def test_a_v73_file_that_matlab_itself_wrote_is_read():
    path = Path(scipy.io.matlab.__file__).parent / "tests/data/testhdf5_7.4_GLNX86.mat"
    np.testing.assert_allclose(open_recording(path, 1).read(), np.arange(9) * np.pi / 4, rtol=1e-6)


@pytest.mark.parametrize("time", [1_700_000_000, 1_700_000_000_000], ids=["seconds", "milliseconds"])
def test_an_sdriq_header_gives_rate_centre_and_time(tmp_path, time):
    sdriq(24, time)(path := tmp_path / "a.sdriq")
    recording = open_recording(path)
    assert (recording.sample_rate_hz, recording.center_hz) == (2e6, 5.8e9)
    assert recording.start_utc == datetime(2023, 11, 14, 22, 13, 20, tzinfo=UTC)


@pytest.mark.parametrize("name", ["433.92M_2500k.cs8.gz", "433.92M_2500k.mat"])
def test_a_long_packed_file_is_read_in_flat_memory(tmp_path, name):
    if name.endswith(".gz"):
        (tmp_path / name).write_bytes(gzip.compress(bytes(2**20)) * 64)
    else:
        mat73(iq=SAMPLES)(tmp_path / name)
        with h5py.File(tmp_path / name, "r+") as file:
            dataset = file.create_dataset("long", (1, 2**25), file.pop("iq").dtype, chunks=(1, 2**16))
            dataset.attrs["MATLAB_class"] = np.bytes_("single")
    tracemalloc.start()
    recording = open_recording(tmp_path / name)
    count = sum(map(len, recording.chunks(recording.segments[0])))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, recording.center_hz) == (2**25, 433.92e6)
    assert peak_bytes < 2**25


def test_a_raw_file_opens_without_the_libraries_of_other_formats(tmp_path):
    WRITERS["a.cs8.gz"](path := tmp_path / "250k.cs8.gz")
    script = f"import sys, uavlit.recordings.opening as o; o.open_recording({str(path)!r}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"h5py", "torch", "scipy", "soundfile", "pydantic"} & set(modules)


def test_a_compressed_file_can_be_copied_to_sigmf_twice(tmp_path):
    WRITERS["a.cs8.gz"](path := tmp_path / "250k.cs8.gz")
    assert [main(["scan", str(path), "--sigmf", str(tmp_path / "out")]) for _ in range(2)] == [0, 0]
    np.testing.assert_array_equal(open_recording(tmp_path / "out").read(), SAMPLES)


@pytest.mark.parametrize(("suffix", "library"), [(".gz", gzip), (".xz", lzma)])
def test_a_compressed_file_is_listed_as_the_plain_one_is(tmp_path, cli, suffix, library):
    time = np.arange(2**16)
    samples = np.random.default_rng(0).normal(0, 2, (len(time), 2)) @ [1, 1j]
    samples += 40 * np.exp(0.5j * time) * (time % 2**14 > 2**13)
    data = samples.view(float).round().astype("i1").tobytes()
    (plain := tmp_path / "250k.cs8").write_bytes(data)
    packed(library, data)(path := tmp_path / f"250k.cs8{suffix}")
    listing = cli("scan", path).out
    assert "SNR dB  link" in listing and listing.replace(suffix, "") == cli("scan", plain).out


def test_a_cut_gzip_file_gives_all_that_precedes_the_cut(tmp_path):
    cut("a.cs8.gz", 3000)(path := tmp_path / "250k.cs8.gz")
    chunks = read_chunks(path, None, 2**19)
    np.testing.assert_array_equal(next(chunks)[:1400], SAMPLES[:1400])
    with pytest.raises(UserError, match=r"stopped at sample 14\d\d: the gzip data is truncated"):
        next(chunks)


def test_libsndfile_is_given_no_file_descriptor(tmp_path, monkeypatch):
    WRITERS["PCM_24.wav"](path := tmp_path / "é.wav")
    given, sound_file = [], soundfile.SoundFile
    monkeypatch.setattr(soundfile, "SoundFile", lambda file: given.append(file) or sound_file(file))
    np.testing.assert_array_equal(open_recording(path).read(), SAMPLES)
    assert given and not any(isinstance(file, int) for file in given)


def nan_at_1234(path):
    np.where(np.arange(len(SAMPLES)) == 1234, np.complex64("nan"), SAMPLES).tofile(path)


def mat_of_no_known_type(path):
    """SciPy's reader looks the type up without a check, and crashes."""
    scipy.io.savemat(path, {"x": PAIRS})
    content = bytearray(path.read_bytes())
    content[176:178] = b"\xff\x7f"
    path.write_bytes(content)


def cut(name, size):
    def write(path):
        WRITERS[name](path)
        path.write_bytes(path.read_bytes()[:size])

    return write


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("a.cu8", WRITERS["a.cu8"], "--sample-rate"),
        ("1000k.bin", SAMPLES.tofile, r"--datatype \(.*\.\.\.\)$"),
        ("a.bin", SAMPLES.tofile, "--datatype.*--sample-rate"),
        ("1000k.cu8", lambda path: None, "no such file"),
        ("1000k.cu8", lambda path: path.mkdir(), "folder"),
        ("1000k.cu8", lambda path: path.touch(), "empty"),
        ("1000k.cf32", lambda path: path.write_bytes(bytes(7)), "no whole sample"),
        ("1000k.cf32", nan_at_1234, "sample 1234, which is not finite"),
        ("1000k.cf32", WRITERS["a.cu8"], "its datatype is not cf32_le"),
        ("1000k.cu8", lambda path: path.write_text("2024-01-02, 03:04:05, 24000000, 25000000, 1e6, 1, -9\n"), "sweep"),
        ("1000k.cu8", lambda path: path.write_text("Réglages du récepteur\n" * 900), "text"),
        ("1000k.cu8", lambda path: path.write_bytes(bz2.compress(bytes(99))), "compressed"),
        ("mono.wav", lambda path: soundfile.write(path, PAIRS[:, 0], 48000), "audio, not I/Q"),
        ("twins.wav", lambda path: soundfile.write(path, PAIRS[:, [0, 0]], 48000), "audio and not I/Q"),
        ("four.wav", lambda path: soundfile.write(path, PAIRS[:, [0, 1, 0, 1]], 48000), "4 channels"),
        ("a.wav", cut("PCM_16.wav", 30), "truncated"),
        ("a.wav", SAMPLES.tofile, "no WAV header"),
        ("a.flac", cut("a.flac", 2000), "truncated"),
        ("1000k.npy", cut("complex.npy", 5000), "truncated"),
        ("1000k.npy", lambda path: np.save(path, np.array([{}, {}])), "not of numbers"),
        ("1000k.npy", lambda path: np.save(path, np.zeros((5, 5))), r"shape \(5, 5\)"),
        ("1000k.npy", lambda path: np.save(path, np.zeros(0, complex)), "empty"),
        ("1000k.mat", cut("complex.mat", 2000), "truncated"),
        ("1000k.mat", mat_of_no_known_type, "damaged"),
        ("1000k.mat", mat(x=SAMPLES, y=SAMPLES), "2 arrays"),
        ("1000k.mat", lambda path: path.write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM"), "damaged"),
        ("1000k.cs8.gz", cut("a.cs8.gz", 3000), "gzip data is truncated"),
        ("1000k.cs8.xz", cut("a.cs8.xz", 30), "xz data is truncated"),
        ("1000k.cs8.gz", packed(gzip, b""), "empty"),
        ("1000k.wav.gz", packed(gzip, b"RIFF0000WAVE"), "compressed WAV file; unpack"),
        ("1000k.bin.xz", packed(lzma, SAMPLES.tobytes()), "--datatype"),
        ("a.sdriq", SAMPLES.tofile, "SDRangel header is damaged"),
        ("1000k.mat", mat73(x=PAIRS, y=PAIRS), "2 arrays"),
        ("1000k.mat", mat73(x=np.zeros((5, 3))), r"shape \(5, 3\)"),
        ("a.raw", sound(format="FLAC"), "rename"),
        ("1000k.sigmf", cut("a.sigmf", 9000), "truncated"),
        ("1000k.sigmf.gz", cut("a.sigmf.gz", 3000), "truncated"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(tmp_path, name, write, cause):
    write(tmp_path / name)
    with pytest.raises(UserError) as error:
        open_recording(tmp_path / name).read()
    named, _, message = str(error.value).partition(": ")
    assert named == str(tmp_path / name)
    assert "\n" not in message
    assert error.match(f": .*{cause}")


def test_a_part_sample_is_left_out_aloud(tmp_path):
    (path := tmp_path / "a.cf32").write_bytes(SAMPLES.tobytes()[:-3])
    with pytest.warns(RecordingWarning, match="truncated.* 5 of its 8 bytes"):
        np.testing.assert_array_equal(open_recording(path, 1e6).read(), SAMPLES[:-1])


@pytest.mark.parametrize("level", [0, 32, 65, 126, 127, 128, 255])
def test_constant_bytes_are_not_taken_for_text(tmp_path, level):
    (path := tmp_path / "a.cu8").write_bytes(bytes([level]) * 5000)
    assert len(open_recording(path, 1e6).read()) == 2500


def test_real_samples_stay_real_until_they_are_brought_to_baseband(tmp_path):
    np.save(path := tmp_path / "a.npy", np.cos(2 * np.pi * 0.31 * np.arange(4000) + 1))
    samples = open_recording(path, 1e6).read()
    assert samples.dtype == np.float32
    baseband = np.concatenate(list(to_baseband(np.split(samples, [1, 50, 1001]))))
    expected = np.exp(2j * np.pi * (0.31 - 0.25) * 2 * np.arange(2000) + 1j)
    np.testing.assert_allclose(baseband[40:-40], expected[40:-40], atol=2e-3)


def open_with_sidecar(folder, sidecar):
    WRITERS["a.C16"](folder / "a.C16")
    (folder / "a.TXT").write_bytes(sidecar)
    return open_recording(folder / "a.C16")


@pytest.mark.parametrize(
    "sidecar",
    [
        b"sample_rate=500000\r\ncenter_frequency=433920000\r\n",
        b"\xef\xbb\xbfCenter_Frequency = 433.92M # ISM\n\nlatitude=1\n sample_rate: 500k",
    ],
)
def test_a_portapack_sidecar_gives_rate_and_centre(tmp_path, sidecar):
    recording = open_with_sidecar(tmp_path, sidecar)
    assert (recording.sample_rate_hz, recording.center_hz) == (500e3, 433.92e6)


@pytest.mark.parametrize(
    ("sidecar", "cause"),
    [
        (b"\nsample_rate=500,000", "line 2: '500,000'"),
        (b"sample_rate=1\nsample_rate=2", "twice"),
        (b"sample_rate=0", "positive"),
        ("sample_rate=1".encode("utf-16"), "not UTF-8"),
        (bytes(2**20 + 1), "at most"),
    ],
    ids=range(5),
)
def test_a_doubtful_sidecar_is_refused(tmp_path, sidecar, cause):
    with pytest.raises(UserError, match=cause):
        open_with_sidecar(tmp_path, sidecar)


SIDECAR_PIECES = [b"sample_rate", b"center_frequency", b"=", b"\n", b"1", b"e999", b"-", b".", b"M", b"\xff", b"\0"]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*SIDECAR_PIECES, b"\nsample_rate=5"]), max_size=12))
def test_any_sidecar_gives_a_rate_or_a_message(tmp_path_factory, pieces):
    try:
        assert 0 < open_with_sidecar(tmp_path_factory.getbasetemp(), b"".join(pieces)).sample_rate_hz <= 1e12
    except UserError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    "name",
    [
        "PCM_16.wav",
        "PCM_24.wav",
        "rf64.wav",
        "a.flac",
        "a.w64",
        "columns.npy",
        "a.sigmf",
        "a.sigmf.zip",
        "24.sdriq",
        "a.cs8.gz",
        "a.cs8.xz",
    ],
)
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.integers(-160, 130), st.integers(0, 255), max_size=4), st.none() | st.integers(0, 200))
def test_any_damage_to_a_header_gives_samples_or_a_message(tmp_path_factory, name, changes, size):
    if not (whole := tmp_path_factory.getbasetemp() / name).exists():
        WRITERS[name](whole)
    content = bytearray(whole.read_bytes())
    for position, value in changes.items():
        content[position] = value
    (path := whole.with_name(f"damaged_{name}")).write_bytes(content[:size])
    with warnings.catch_warnings(action="ignore"):
        try:
            recording = open_recording(path, sample_rate=1e6)
            assert all(np.isfinite(chunk).all() for chunk in recording.chunks(recording.segments[0]))
        except UserError as error:
            assert "\n" not in str(error)


def test_real_recordings_open_as_their_manifest_says(recordings):
    for row in json.loads((recordings / "manifest.json").read_text()):
        path = recordings / row["file"]
        if "NOT" in row["notes"][:3] or row["datatype"].startswith("csv"):
            with pytest.raises(UserError, match="I/Q"):
                open_recording(path)
        elif path.suffix in (".cu8", ".wav", ".C16", ".sigmf-meta"):
            with warnings.catch_warnings(record=True, action="always") as caught:
                recording = open_recording(path)
            assert bool(caught) == ("HEADER QUIRK" in row["notes"])
            assert (recording.sample_rate_hz, recording.center_hz) == (row["sample_rate"], row["center_frequency"])
            stored = path.with_suffix(".sigmf-data") if recording.metadata else path
            assert len(recording.read()) * recording.source.datatype.sample_bytes > 0.98 * stored.stat().st_size
