import csv
import json
import re
from pathlib import Path

import pytest
import torch

import uavlit
from uavlit.experiments.studies import snr as studies
from uavlit.experiments.studies import snr_transfer

DOCS = "".join((Path(__file__).parents[2] / "docs" / page).read_text("utf-8") for page in ("snr.md", "models/snr.md"))
SMALL = ("task=snr", "dataset.link.hops=2", "studies=null", "logger=null")


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes longer than all the rest of a tiny run."""
    for name in ("by_snr", "confusion", "images"):
        monkeypatch.setattr(studies.figures, name, lambda *_: None)
    monkeypatch.setattr(studies.Report, "figure", lambda *_: None)


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


@pytest.mark.parametrize(
    ("overrides", "classes"),
    [
        (["backbone=tp_cnn", "backbone.fusion=add", "head=linear_classes", "dataset.imaging.kind=toeplitz"], 41),
        (["backbone=cnn2d", "backbone.kernel=5", "dataset=hopping_21", "dataset.imaging.kind=spectrum"], 21),
        (["backbone=cnn_lstm", "dataset=hopping_blind_21", "dataset.fixed=true"], 21),
    ],
)
def test_every_network_trains_and_loads(train, overrides, classes):
    model = uavlit.load(train(*SMALL, *overrides) / "best.ckpt")
    assert model.logits(torch.randn(3, 2048)).shape == (3, classes)


def test_the_two_path_network_learns(train, no_figures):
    folder = train(
        *SMALL[:2], "studies.records=1", "dataset.train_size=1200", "dataset.imaging.size=32", "dataset.imaging.axis=12"
    )
    assert metrics(folder)["headline"]["grid_mae_db"] < 1.5  # a guess is 5 dB off


def test_the_blind_estimator_can_be_made(train):
    folder = train(*SMALL[1:], "task=blind_snr", "task.model.width=16")
    assert uavlit.load(folder / "best.ckpt").measure(torch.randn(4096) + 5 * torch.arange(4096).sin()).snr_db > 0


@pytest.mark.parametrize("overrides", [("task=snr", "dataset=assorted"), ("task=blind_snr", "dataset=hopping")])
def test_a_dataset_of_the_other_kind_is_refused(cli, tmp_path, overrides):
    result = cli("train", *overrides, f"run_dir={tmp_path / 'run'}")
    assert result.status == 1 and "dataset=assorted" in result.err


def test_evaluating_the_shipped_estimator(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(snr_transfer, "SHARES", [0.1])
    result = cli("evaluate", "checkpoint=snr", "studies.records=2", f"run_dir={tmp_path / 'run'}")
    assert result.status == 0, result.err
    found = metrics(tmp_path / "run")
    errors_db = {name: values["continuous_mae_db"] for name, values in found["methods"].items()}
    assert max(errors_db["this model"], errors_db["data-aided ML"]) < 0.08 < min(errors_db["ASS"], errors_db["M2M4"])
    assert max(values["mae_db"] for values in found["transfer"].values()) < 0.3
    assert {path.stem for path in (tmp_path / "run/figures").iterdir()} == {"by_snr", "confusion", "images", "transfer"}
    with (tmp_path / "run/tables/methods.csv").open() as file:
        assert "the paper's TP-CNN" in [row["method"] for row in csv.DictReader(file)]


@pytest.mark.parametrize("command", re.findall(r"^python train\.py (.*)", DOCS, re.MULTILINE))
def test_the_documented_training_commands_run(train, command):
    assert uavlit.load(train(*command.split(), *SMALL[1:]) / "best.ckpt")(torch.randn(2, 2048)).shape == (2,)


def test_the_documented_example_reads_3_db(capsys):
    exec(re.search(r"```python\n(.*?)```", DOCS, re.DOTALL)[1], {})
    assert float(capsys.readouterr().out.split()[0]) == pytest.approx(3.01, abs=0.1)
