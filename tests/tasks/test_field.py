import json

import numpy as np
import pytest
import torch

import uavlit
from uavlit.data.field import FieldData
from uavlit.results import Excerpt


def test_the_shipped_recipe_trains_a_model_that_exports(cli, train, tmp_path):
    folder = train("experiment=field", "dataset.test_size=2", "trainer.precision=32-true")
    assert 0 <= json.loads((folder / "metrics.json").read_text())["headline"]["label_accuracy"] <= 1
    assert cli("export", folder / "best.ckpt", tmp_path / "mine.onnx").status == 0
    excerpts = [Excerpt(np.exp(1j * np.arange(count)), 0.1, 0.2, 20) for count in (300, 3000, 300_000)]
    named = uavlit.load(folder / "best.ckpt").classify(excerpts)
    expected = [(label, pytest.approx(confidence, abs=1e-4)) for label, confidence in named]
    assert uavlit.load(tmp_path / "mine.onnx").classify(excerpts) == expected


def test_an_epoch_holds_each_example_once_and_its_mirror_image():
    batches = list(FieldData(train_size=12, val_size=1, batch_size=3, batches_at_once=4).train_dataloader())
    records, _, labels = map(torch.cat, zip(*batches, strict=True))
    assert [len(batch.labels) for batch in batches] == [3] * 4
    assert torch.equal(records[:6].conj(), records[6:])
    assert torch.equal(labels[:6], labels[6:])
    assert len(set(records[:, 10].tolist())) == 12
