import errno

import numpy as np
import pytest
import torch

from uavlit.data.scenes import MultiSignalData
from uavlit.signals.scenes import SceneGenerator


def signals(folder, scene):
    lines = (folder / "labels" / f"{scene:06d}.txt").read_text().splitlines()
    return [(label, float(center), float(width)) for label, center, width in map(str.split, lines)]


def test_the_labels_frame_the_power_in_the_spectra(cli, tmp_path):
    folder = tmp_path / "new" / "ä set=1"
    assert cli("dataset", folder, "--scenes", 260, "--snr", 30).status == 0
    power = np.abs(np.load(folder / "spectra.npy")) ** 2
    assert power.shape == (260, 1024)
    assert np.loadtxt(folder / "snr_db.txt").tolist() == [30] * 260
    boxes = [signals(folder, scene) for scene in range(260)]
    assert {label for scene in boxes for label, _, _ in scene} == {"ASK", "FSK", "QAM", "DSB", "SSB"}
    inside = [np.any([abs(np.arange(1024) - c) <= w / 2 + 1 for _, c, w in scene], axis=0) for scene in boxes]
    assert ((power * inside).sum(1) / power.sum(1)).min() > 0.75


def test_it_is_the_fixed_training_set(cli, tmp_path):
    assert cli("dataset", tmp_path, "--scenes", 260, "--snr", -8, 6, "--seed", 3).status == 0
    data = MultiSignalData(SceneGenerator(), [-8, 6], train_size=260, val_size=1, batch_size=260, fixed=True, seed=3)
    (batch,) = data.train_dataloader()
    exported = torch.from_numpy(np.load(tmp_path / "spectra.npy"))
    assert sorted(exported[:, 100].real.tolist()) == sorted(batch.spectra[:, 100].real.tolist())


def test_a_folder_in_use_is_left_alone(cli, tmp_path):
    (tmp_path / "spectra.npy").write_text("mine")
    result = cli("dataset", tmp_path, "--scenes", 2)
    assert result.status == 1 and "already exists" in result.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_full_disk_leaves_nothing_behind(cli, tmp_path, monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "savetxt", fail)
    result = cli("dataset", tmp_path / "set", "--scenes", 2)
    assert result.status == 1 and "No space" in result.err and "set" in result.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("option", [("--scenes", 0), ("--scenes", 10**9), ("--snr", "nan")])
def test_values_out_of_range_are_named(cli, tmp_path, option):
    result = cli("dataset", tmp_path / "set", *option)
    assert result.status == 1 and option[0] in result.err
