import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import torch

import uavlit
from uavlit.data.field import FieldData
from uavlit.results import Excerpt

CARD = Path(__file__).parents[2] / "docs" / "models" / "field.md"
SMALL_TRAINING = "trainer.max_epochs=1 dataset.train_size=16 dataset.val_size=8 dataset.batch_size=8 studies=null"


def test_the_commands_on_the_model_card_run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in "".join(re.findall(r"```sh\n(.*?)```", CARD.read_text(encoding="utf-8"), re.DOTALL)).splitlines():
        _, command, *arguments = shlex.split(re.sub(r"(--count |test_size=)\d+", r"\g<1>3", line), comments=True)
        sizes = [*SMALL_TRAINING.split(), "trainer.precision=32-true", "logger=null"] * (command == "train.py")
        result = cli(command.removesuffix(".py"), *arguments, *sizes)
        assert result.status == 0, (line, result.err)
    assert re.search("ASK|FSK", result.out)
    assert json.loads(Path("tuned/metrics.json").read_text())["validation_score"] > 0.5

    excerpts = [Excerpt(np.exp(1j * np.arange(count)), 0.1, 0.2, 20) for count in (300, 3000, 300_000)]
    named = uavlit.load("tuned/best.ckpt").classify(excerpts)
    assert uavlit.load("tuned.onnx").classify(excerpts) == [(one, pytest.approx(sure, abs=1e-4)) for one, sure in named]


def test_an_epoch_holds_each_example_once_and_its_mirror_image():
    batches = list(FieldData(train_size=12, val_size=1, batch_size=3, batches_at_once=4).train_dataloader())
    records, _, labels = map(torch.cat, zip(*batches, strict=True))
    assert [len(batch.labels) for batch in batches] == [3] * 4
    assert torch.equal(records[:6].conj(), records[6:])
    assert torch.equal(labels[:6], labels[6:])
    assert len(set(records[:, 10].tolist())) == 12
