import numpy as np
import pytest
import torch
from omegaconf import OmegaConf

from uavlit.loading import SHIPPED
from uavlit.recordings.annotations import write_sigmf


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("train backbone=cnnn", ["cnnn", "complex_conv"]),
        ("train backbone=3", ["name", "--help"]),
        ("train bakbone=cnn", ["bakbone", "backbone"]),
        ("train backbone=cnn backbone.stage=[[4]]", ["backbone.stage;", "backbone.stages"]),
        ("train -m seed=0,1 trainer.max_epoch=1", ["trainer.max_epoch;", "trainer.max_epochs"]),
        ("train +head.depth=2", ["head.depth"]),
        ("train backbone.width=-1", ["backbone.width=-1", "2"]),
        ("train head=paper head.hidden=0", ["head.hidden=0", "greater than 0"]),
        ("train dataset.batch_size=0", ["dataset.batch_size=0"]),
        ("train dataset.scenes.carrier=[0.3,0.7]", ["dataset.scenes.carrier", "0.5"]),
        ("train dataset.scenes.modulations.QAM.symbol_samples=[8,8]", ["dataset.scenes", "QAM", "alias"]),
        ("train task=snr dataset.link.symbol_samples=8", ["dataset.link", "symbol_samples=8", "alias"]),
        ("train task.learning_rate=fast", ["task.learning_rate=fast"]),
        ("train trainer.max_epochs=0", ["trainer.max_epochs=0"]),
        ("train trainer.precision=8", ["8", "bf16-mixed"]),
        ("train trainer.devices=2 device=cpu", ["trainer=ddp"]),
        ("train seed=-1", ["seed=-1"]),
        ("train device=tpu", ["tpu", "cpu"]),
        ("train trainer.accelerator=mps", ["mps", "cpu"]),
        ("train start_from=nowhere", ["nowhere", "detector"]),
        ("train start_from=detector backbone=cnn", ["do not fit"]),
        ("train start_from=detector pretraining=single_signal", ["start_from", "pretraining"]),
        ("train backbone=tp_cnn", ["task=snr", "cldnn"]),
        ("train task=snr backbone=cnn", ["task=detection", "tp_cnn"]),
        ("train task=snr head=paper", ["head=paper"]),
        ("train task=snr fusion=vote", ["fusion=vote"]),
        ("train dataset=field", ["task=field", "multi_signal"]),
        ("train fusion=vote fusion.threshold=7", ["fusion.threshold=7", "fusion.nodes=6"]),
        ("train seed=0,1", ["multirun"]),
        ("train task=field dataset=recordings", ["give dataset.path="]),
        ("train ~backbone", ["backbone"]),
        ("evaluate run/best.ckpt", ["run/best.ckpt", "checkpoint=PATH"]),
        ("evaluate", ["checkpoint="]),
        ("evaluate checkpoint=nowhere", ["nowhere", "detector"]),
        ("evaluate checkpoint=detector backbone=cnn", ["backbone", "checkpoint"]),
        ("evaluate checkpoint=detector task=snr", ["task=snr"]),
        ("evaluate checkpoint=detector dataset=hopping", ["multi_signal"]),
    ],
)
def test_a_mistake_stops_before_training_with_one_line_that_names_it(cli, tmp_path, monkeypatch, command, words):
    monkeypatch.chdir(tmp_path)
    result = cli(*command.split())
    assert result.status == 1
    assert result.err.count("\n") == 1
    assert all(word in result.err for word in words), result.err
    assert not list(tmp_path.rglob("*.ckpt"))


def test_help_lists_the_groups(cli):
    assert "backbone: cldnn, cnn" in cli("train", "--help").out


def test_evaluate_takes_only_plain_values_from_a_checkpoint(cli, tmp_path):
    checkpoint = torch.load(SHIPPED / "detector.ckpt", weights_only=True)
    stored = checkpoint["uavlit"]["dataset"]
    stored["_target_"] = "os.mkdir"
    stored["snrs_db"] = [{"_target_": "os.mkdir", "path": str(tmp_path / "ran")}]
    stored["val_size"] = "${oc.env:HOME}"
    stored["scenes"]["max_signals"] = 2
    torch.save(checkpoint, tmp_path / "odd.ckpt")
    assert (
        cli("evaluate", f"checkpoint={tmp_path / 'odd.ckpt'}", "studies=null", f"run_dir={tmp_path / 'run'}").status
        == 0
    )
    assert "max_signals: 2" in (tmp_path / "run/config.yaml").read_text()
    assert not (tmp_path / "ran").exists()


def test_evaluate_remembers_what_the_users_own_labels_mean(cli, tmp_path):
    checkpoint = torch.load(SHIPPED / "field.ckpt", weights_only=True)
    stored = {"path": str(write_sigmf(tmp_path / "a", np.zeros(8), 1e6)), "labels": {"mine": "OFDM", "junk": None}}
    checkpoint["uavlit"] |= {"dataset_name": "recordings", "dataset": stored}
    torch.save(checkpoint, path := tmp_path / "tuned.ckpt")
    result = cli("evaluate", f"checkpoint={path}", "+dataset.labels.junk=AM", "studies=null", f"run_dir={tmp_path}/run")
    assert result.status == 0, result.err
    assert OmegaConf.load(tmp_path / "run/config.yaml").dataset.labels == {"mine": "OFDM", "junk": "AM"}


@pytest.mark.parametrize(("name", "flags"), [("config.yaml", []), ("summary.csv", ["-m"])])
def test_a_folder_with_the_users_own_file_is_refused(cli, bare, tmp_path, name, flags):
    (tmp_path / name).write_text("mine: [")
    result = cli("train", *flags, *bare, f"run_dir={tmp_path}")
    assert (result.status, result.err.count("\n"), (tmp_path / name).read_text()) == (1, 1, "mine: [")


def test_training_that_diverges_says_so(cli, bare, tmp_path):
    result = cli("train", *bare, "task.learning_rate=1e30", f"run_dir={tmp_path}")
    assert (result.status, "diverged" in result.err) == (1, True)


def test_wandb_without_a_login_says_what_to_do(cli, bare, tmp_path, monkeypatch):
    import wandb

    def refuse(**_):
        raise wandb.errors.UsageError("No API key configured.")

    monkeypatch.setattr(wandb, "init", refuse)
    result = cli("train", *bare, "logger=wandb", f"run_dir={tmp_path}")
    assert result.status == 1
    assert all(words in result.err.splitlines()[-1] for words in ("No API key", "logger.wandb.offline=true"))
