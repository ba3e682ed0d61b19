"""Single runs, through the real entry point."""

import csv
import errno
import json
import os
import shutil
import signal
import time
from pathlib import Path

import hydra
import pytest
import torch
from lightning.fabric.accelerators import MPSAccelerator
from omegaconf import OmegaConf
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import uavlit
from uavlit.experiments.mistakes import build
from uavlit.experiments.overrides import CONF
from uavlit.signals.draws import Draws
from uavlit.signals.scenes import SceneGenerator

TRAIN = Path(__file__).parents[2] / "train.py"
ONE_SLURM_TASK = {f"SLURM_{name}": "0" for name in ("PROCID", "LOCALID", "NODEID")} | {"SLURM_NTASKS": "1"}


def weights(path):
    return torch.load(path, weights_only=True)["state_dict"]


def test_a_run_leaves_its_config_models_results_and_dashboards(train, quick, cli, tmp_path):
    run = train(*quick, folder="a run = (größer)")
    assert OmegaConf.load(run / "config.yaml").task.model.backbone.width > 0
    assert 0 <= json.loads((run / "metrics.json").read_text())["by_snr"]["10"]["f1"] <= 1
    assert "val/score" in next(csv.reader((run / "csv/version_0/metrics.csv").open()))
    board = EventAccumulator(str(run / "tensorboard")).Reload().Tags()
    assert {"val/score", "test/f1_10dB"} <= set(board["scalars"])
    assert set(board["images"]) == {figure.stem for figure in (run / "figures").iterdir()} != set()
    torch.testing.assert_close(weights(run / "best.ckpt"), weights(run / "last.ckpt"))

    few = ["studies.scenes=4", "studies.table_snrs_db=[10]", "thorough=false"]
    assert cli("evaluate", f"checkpoint={run / 'best.ckpt'}", *few, f"run_dir={tmp_path / 'again'}").status == 0
    first, again = (json.loads((folder / "metrics.json").read_text()) for folder in (run, tmp_path / "again"))
    assert first["by_snr"] == again["by_snr"]


@pytest.mark.parametrize("head", ["dense", "paper"])
@pytest.mark.parametrize("backbone", ["dilated", "cnn", "cldnn", "complex_conv"])
def test_every_backbone_learns_with_every_head(train, bare, backbone, head):
    same_batch = ["dataset.fixed=true", "dataset.train_size=8", "trainer.max_epochs=60", "trainer.log_every_n_steps=1"]
    run = train(*bare, *same_batch, f"backbone={backbone}", f"head={head}", "+trainer.check_val_every_n_epoch=60")
    rows = csv.DictReader((run / "csv/version_0/metrics.csv").open())
    losses = [float(row["train/loss"]) for row in rows if row["train/loss"]]
    assert losses[-1] < losses[0]
    assert len(uavlit.load(run / "best.ckpt").detect(torch.randn(3, 1024, dtype=torch.complex64))) == 3


@pytest.mark.parametrize(("backbone", "millions"), [("cnn", 39.0), ("cldnn", 41.1), ("complex_conv", 77.3)])
def test_paper_size_networks_have_the_papers_parameters_and_take_a_step(backbone, millions):
    with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        config = hydra.compose("train", ["experiment=paper_detection", f"backbone={backbone}"])
    model, scenes = build(config, "task").model, build(config, "dataset").scenes(2, Draws(0), 0.0)
    assert sum(weight.numel() for weight in model.parameters()) == pytest.approx(millions * 1e6, rel=0.05)
    model.head.loss(model.outputs(scenes.spectra), scenes.boxes, scenes.labels).backward()
    assert all(weight.grad.isfinite().all() and weight.grad.any() for weight in model.parameters())


def test_overall_training_starts_from_the_pretrained_backbone(train, bare):
    first_stage = [
        f"pretraining.{key}" for key in ("dataset.train_size=16", "dataset.val_size=8", "trainer.max_epochs=1")
    ]
    small = [
        "backbone.stages=[[4],[4]]",
        "head.hidden=8",
        "task.learning_rate=1e-9",
        "pretraining.task.learning_rate=0.1",
    ]
    run = train("experiment=paper_detection", *bare, *first_stage, *small)
    (pretrained,) = run.glob("models/*/best.ckpt")
    name = "model.backbone.layers.0.0.weight"
    torch.testing.assert_close(weights(run / "best.ckpt")[name], weights(pretrained)[name])
    assert weights(pretrained)[name].abs().max() > 1 / 3  # past the range that it was drawn from


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(start, bare, tmp_path):
    recipe = [TRAIN, *bare, "backbone=cnn", "trainer.max_epochs=8", "dataset.train_size=64"]
    for stop in (signal.SIGKILL, signal.SIGINT):
        written = (tmp_path / "broken/last.ckpt").stat().st_ino if stop == signal.SIGINT else None
        run = start(*recipe, "run_dir=broken")
        while run.poll() is None and {path.stat().st_ino for path in tmp_path.glob("broken/last.ckpt")} <= {written}:
            time.sleep(0.005)
        run.send_signal(stop)
        assert "Traceback" not in run.communicate()[0]
        assert run.returncode != 0
    for folder in ("broken", "whole"):
        run = start(*recipe, f"run_dir={folder}")
        assert run.wait() == 0, run.stdout.read()
    for name in ("last.ckpt", "best.ckpt"):
        torch.testing.assert_close(
            weights(tmp_path / "broken" / name), weights(tmp_path / "whole" / name), atol=0, rtol=0
        )


def test_a_full_disk_leaves_the_last_good_checkpoint(cli, bare, tmp_path, monkeypatch):
    write = Path.write_bytes

    def fill_up(path, content):
        if (tmp_path / "last.ckpt").exists():
            write(path, content[:1000])
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    result = cli("train", *bare, "trainer.max_epochs=3", f"run_dir={tmp_path}")
    assert result.status == 1
    assert "No space left" in result.err
    assert torch.load(tmp_path / "last.ckpt", weights_only=True)["epoch"] == 0


def test_no_run_overwrites_another(cli, bare, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("train", *bare).status == cli("train", *bare).status == 0
    first, _ = (tmp_path / "logs/train").iterdir()
    before = {path: path.read_bytes() for path in first.rglob("*") if path.is_file()}
    assert cli("train", *bare, f"run_dir={first}").status == 0
    assert cli("train", *bare, "device=cpu", f"run_dir={first}").status == 0
    assert "differs in trainer.max_epochs:" in cli("train", *bare, "trainer.max_epochs=2", f"run_dir={first}").err
    assert "differs in seed" in cli("train", *bare, "seed=1", f"run_dir={first}").err
    assert "other files" in cli("train", *bare, f"run_dir={first / 'csv'}").err
    assert before.items() <= {path: path.read_bytes() for path in first.rglob("*") if path.is_file()}.items()


def test_an_edit_to_uavlit_counts_where_the_run_uses_that_code(start, bare, tmp_path):
    shutil.copytree(TRAIN.with_name("uavlit"), tmp_path / "uavlit")
    shutil.copytree(CONF, tmp_path / "conf")

    def train_after_editing(*modules):
        for module in modules:
            with (tmp_path / "uavlit" / module).open("a") as file:
                file.write("EDITED = True\n")
        return start("-m", "uavlit", "train", *bare, "run_dir=run").communicate()[0]

    assert "Results are in" in train_after_editing()
    assert "Results are in" in train_after_editing("cli/scan.py", "models/backbones/vgg.py")
    assert "differs in digests.uavlit_code" in train_after_editing("models/backbones/dilated.py")


def test_a_mac_trains_on_its_cpu(train, bare, monkeypatch):
    monkeypatch.setattr(MPSAccelerator, "is_available", staticmethod(lambda: True))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert {weight.device.type for weight in weights(train(*bare) / "last.ckpt").values()} == {"cpu"}


def test_one_slurm_task_does_not_stand_in_for_two_devices(cli, bare, tmp_path, monkeypatch):
    for name, value in ONE_SLURM_TASK.items():
        monkeypatch.setenv(name, value)
    result = cli("train", *bare, "trainer=cluster", "trainer.devices=2", "device=cpu", f"run_dir={tmp_path}")
    assert result.status == 1 and "trainer=ddp" in result.err


def test_two_processes_train_the_same_model_as_one(train, start, bare, tmp_path):
    recipe = [*bare, "start_from=detector", "task.learning_rate=1e-4", "trainer.max_epochs=2", "dataset.val_size=51"]
    alone = train(*recipe)
    spawned = start(TRAIN, *recipe, "trainer=ddp", "device=cpu", "run_dir=spawned", env=os.environ | ONE_SLURM_TASK)
    assert spawned.wait() == 0, spawned.stdout.read()
    torchrun = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
    started = start(*torchrun, TRAIN, *recipe, "trainer=cluster", "trainer.devices=2", "device=cpu", "run_dir=started")
    assert started.wait() == 0, started.stdout.read()
    for run in (tmp_path / "spawned", tmp_path / "started"):
        torch.testing.assert_close(weights(run / "last.ckpt"), weights(alone / "last.ckpt"), atol=1e-4, rtol=1e-3)
        scores = [json.loads((folder / "metrics.json").read_text())["validation_score"] for folder in (run, alone)]
        assert scores[0] == pytest.approx(scores[1], abs=1e-6)


@pytest.mark.parametrize(("key", "value"), [("val_check_interval", 500), ("limit_train_batches", 0)])
def test_a_trainer_setting_that_does_not_fit_the_data_is_named(cli, bare, tmp_path, key, value):
    result = cli("train", *bare, f"+trainer.{key}={value}", f"run_dir={tmp_path}")
    assert result.status == 1 and key in result.err.splitlines()[-1]


def test_a_complex_network_with_the_papers_head_exports(train, bare, cli, tmp_path):
    checkpoint = train(*bare, "backbone=complex_conv", "head=paper", "head.hidden=8") / "best.ckpt"
    assert cli("export", checkpoint, tmp_path / "out.onnx").status == 0
    spectra = SceneGenerator()(2, Draws("export"), 10.0).spectra
    by_torch, by_onnx = (uavlit.load(path).detect(spectra, 0)[0][0] for path in (checkpoint, tmp_path / "out.onnx"))
    assert (by_onnx.low, by_onnx.confidence) == pytest.approx((by_torch.low, by_torch.confidence), rel=1e-3)
