import pickle
import struct

import numpy as np
import pytest
import torch

from uavlit.errors import UserError
from uavlit.recordings.opening import open_recording
from uavlit.recordings.vita49 import is_vita49

NOISE = np.random.default_rng(0).normal(0, 300, 8000).astype("<i2")


def vita49(order):
    context = struct.pack(f"{order}III", 0x4000_0003, 7, 0)
    data = [struct.pack(f"{order}II", 0x1000_0000 | (14 + n) % 16 << 16 | 2002, 7) for n in range(6)]
    return lambda path: path.write_bytes(context + b"".join(header + NOISE[:4000].tobytes() for header in data))


def npz(path):
    with path.open("wb") as file:
        np.savez(file, iq=NOISE)


@pytest.mark.parametrize("datatype", [None, "ci16"])
@pytest.mark.parametrize(
    ("name", "write", "kind"),
    [
        ("a.tmp", lambda path: path.write_bytes(b"BLUEEEEIEEEI".ljust(512, b"\0") + NOISE.tobytes()), "BLUE"),
        ("a.bin", vita49(">"), "VITA 49"),
        ("a.bin", vita49("<"), "VITA 49"),
        ("a.vrt", NOISE.tofile, "VITA 49"),
        ("a.bin", lambda path: torch.save(torch.ones(9), path), "PyTorch"),
        ("a.bin", lambda path: torch.save(torch.ones(9), path, _use_new_zipfile_serialization=False), "PyTorch"),
        ("a.bin", npz, "NumPy archive"),
        ("a.bin", lambda path: path.write_bytes(pickle.dumps(NOISE)), "pickle"),
        ("a.pcap", lambda path: path.write_bytes(struct.pack("<IHH", 0xA1B2C3D4, 2, 4) + NOISE.tobytes()), "packet"),
    ],
)
def test_a_container_that_is_not_read_is_named_and_no_datatype_is_advised(tmp_path, name, write, kind, datatype):
    write(tmp_path / name)
    with pytest.raises(UserError, match=f"this is .*{kind}.* not read") as error:
        open_recording(tmp_path / name, 1e6, datatype=datatype)
    assert "--datatype" not in str(error.value)


def test_samples_are_not_taken_for_vita_49():
    rng = np.random.default_rng(0)
    for rms in np.geomspace(0.3, 40, 200):
        values = rng.normal(rng.uniform(0, 8), rms, 2**14).round()
        assert not any(is_vita49(values.astype(code).tobytes()) for code in ("i1", "<i2", ">i2", "<i4", "<f4"))
