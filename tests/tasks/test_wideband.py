"""`task=wideband`, from its targets to a scan with its export."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import uavlit
from uavlit.boxes import iou
from uavlit.data.wideband import SimulatedAir
from uavlit.models.wideband.decoding import decode
from uavlit.models.wideband.grids import GRIDS
from uavlit.models.wideband.head import CentreLineHead
from uavlit.signals.draws import Draws
from uavlit.signals.field.families import own_family
from uavlit.signals.field.scenes import render
from uavlit.signals.field.transmitters import Transmitter

sys.path.insert(0, str(Path(__file__).parents[2] / "docs/example"))


def air(**settings):
    return SimulatedAir(train_size=8, val_size=8, batch_size=8, **settings)


def test_outputs_that_minimise_the_loss_decode_to_the_true_boxes():
    truth = torch.tensor(
        [[3e3, 3.6e3, -0.4, 0.4], [4e3, 3e4, -0.4, 0.4], [0, 2**16, 0.2, 0.204], [4e4, 5e4, -0.1, -0.05]]
    )
    outputs = [torch.zeros(1, 5, 2**16 // grid.step_samples, grid.cells, requires_grad=True) for grid in GRIDS]
    optimizer, head = torch.optim.Rprop(outputs, 0.1), CentreLineHead(1)
    for _ in range(60):
        optimizer.zero_grad()
        head.loss(outputs, truth[None]).backward()
        optimizer.step()
    boxes, _ = decode([own[0].detach().numpy() for own in outputs])
    assert len(boxes) == len(truth)
    assert iou(truth.numpy()[:, None], boxes).max(1).min() > 0.97


def test_tiles_are_seeded_and_their_boxes_flip_with_them():
    tiles, again = (air().generate(4, Draws(5), "train") for _ in range(2))
    assert all(map(torch.equal, tiles, again))
    assert torch.equal(tiles.medium[3, 1:], tiles.medium[0, 1:].flip(0, 1))
    start, stop, low, high = tiles.boxes[0, 0].tolist()
    assert stop > start
    assert tiles.boxes[3, 0].tolist() == pytest.approx([2**18 - stop, 2**18 - start, -high, -low])


def test_a_users_modulation_is_on_the_air_at_any_bandwidth():
    from my_parts import Sweep

    sender = Transmitter("SWEEP", 0.2, 30_000, 30, [10_000], [0.1], family=own_family("SWEEP", Sweep()))
    power = abs(np.fft.fft(render([sender], 50_000, 1, Draws(0)).samples)) ** 2
    offset = abs(np.fft.fftfreq(50_000) - 0.1)
    assert power[offset < 0.105].sum() > 0.97 * power.sum() > 1.3 * power[offset < 0.05].sum()
    scenes = air(test_size=15, modulations={"SWEEP": Sweep()}).test_scenes()
    assert any(one.label == "SWEEP" for scene in scenes for one in scene.emissions)


def test_a_run_reports_its_scores_and_its_export_scans_as_it_does(cli, train, tmp_path):
    folder = train("task=wideband", "start_from=wideband", "task.learning_rate=1e-5", "dataset.test_size=4")
    metrics = json.loads((folder / "metrics.json").read_text())
    precisions = [row["average_precision"] for row in metrics["average_precision"]]
    assert precisions == sorted(precisions, reverse=True)
    assert len(precisions) == 10 and precisions[0] > 0.2
    assert {path.stem for path in folder.glob("figures/*")} == {"average_precision", "finding", "gallery"}
    assert cli("export", folder / "best.ckpt", tmp_path / "own.onnx").status == 0
    assert cli("simulate", tmp_path / "scene", "--snr", 20, 30).status == 0
    scans = (
        uavlit.scan(tmp_path / "scene.sigmf-meta", model=model)
        for model in (folder / "best.ckpt", tmp_path / "own.onnx")
    )
    trained, exported = ([one.center_hz for one in found] for found in scans)
    assert trained and trained == pytest.approx(exported, abs=100)


def test_the_shipped_detector_is_fine_tuned_on_annotated_recordings(cli, train, tmp_path):
    assert cli("simulate", f"{tmp_path}/air/", "--count", 6, "--snr", 20, 30, "--center-frequency", "433M").status == 0
    folder = train("experiment=fine_tune_wideband", f"dataset.path={tmp_path}/air")
    metrics = json.loads((folder / "metrics.json").read_text())
    assert sum(map(len, metrics["files"].values())) == 6
    assert metrics["finding"]["at_any_snr"]["recall"] > 0.5


def test_a_dataset_of_another_task_is_refused_with_the_choices(cli):
    assert "choose from field, recordings" in cli("train", "task=wideband", "dataset=hopping").err
