import os
import re

import pytest
import torch

import uavlit
from uavlit.loading import SHIPPED


@pytest.fixture
def checkpoint():
    return torch.load(SHIPPED / "detector.ckpt", weights_only=True)


def refusal(path):
    with pytest.raises(uavlit.UserError, match=re.escape(path.name)) as error:
        uavlit.load(path)
    return str(error.value)


@pytest.mark.parametrize("suffix", [".ckpt", ".onnx"])
@pytest.mark.parametrize("kept", [0, 100, 300_000])
def test_a_truncated_file_is_named(tmp_path, suffix, kept):
    (tmp_path / f"cut{suffix}").write_bytes((SHIPPED / f"detector{suffix}").read_bytes()[:kept])
    assert "truncated" in refusal(tmp_path / f"cut{suffix}")


def test_a_flipped_bit_is_noticed(tmp_path):
    content = bytearray((SHIPPED / "detector.ckpt").read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "flipped.ckpt").write_bytes(content)
    assert "damaged" in refusal(tmp_path / "flipped.ckpt")


def test_foreign_newer_and_missing_files_are_named(tmp_path, checkpoint):
    torch.save({"state_dict": {}}, tmp_path / "foreign.ckpt")
    assert "not a uavlit checkpoint" in refusal(tmp_path / "foreign.ckpt")
    checkpoint["uavlit"]["format_version"] += 1
    torch.save(checkpoint, tmp_path / "newer.ckpt")
    assert "upgrade" in refusal(tmp_path / "newer.ckpt")
    assert "detector" in refusal(tmp_path / "missing.ckpt")


def test_weights_that_do_not_fit_are_named(tmp_path, checkpoint):
    checkpoint["uavlit"]["model"]["backbone"]["width"] += 2
    torch.save(checkpoint, tmp_path / "wider.ckpt")
    assert "do not fit" in refusal(tmp_path / "wider.ckpt")


def test_a_file_cannot_choose_code(tmp_path, checkpoint):
    trace = tmp_path / "ran"

    class Pickled:
        def __reduce__(self):
            return os.mkdir, (str(trace),)

    torch.save(checkpoint | {"extra": Pickled()}, tmp_path / "pickle.ckpt")
    refusal(tmp_path / "pickle.ckpt")
    checkpoint["uavlit"]["model"]["backbone"] = {"_target_": "os.mkdir", "path": str(trace)}
    torch.save(checkpoint, tmp_path / "target.ckpt")
    assert "not imported" in refusal(tmp_path / "target.ckpt")
    assert not trace.exists()
