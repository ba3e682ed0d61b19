"""What users stored with a release has to open in every later one. Never rewrite these files: add to them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import uavlit
from uavlit.experiments.sweeps import summarise
from uavlit.models.views import views

STORED = Path(__file__).with_name("stored")
MODELS = sorted(path for suffix in ("ckpt", "onnx") for path in STORED.glob(f"*/*.{suffix}"))


def answers(model):
    """A few of a model's outputs for a keyed tone in noise."""
    noise = np.random.RandomState(0).standard_normal(50_176)  # this generator's stream is frozen
    time = np.arange(len(noise))
    samples = (noise + 2 * np.cos(0.9 * time) * (time // 150 % 3)).astype(np.float32)
    if model.task == "detection":
        spectra = np.fft.rfft(samples[None, :2048])[:, :1024]
        raw = model.outputs(torch.from_numpy(spectra)).flatten()[:6].tolist() if hasattr(model, "outputs") else []
        return [model.detect(spectra, min_confidence=0)[0][0].confidence, float(model.threshold), *raw]
    if model.task == "field":
        return model.chances(views(samples[None].view(np.complex64)[:, :4096], np.array([4096])))[0].tolist()
    with torch.no_grad():
        records = torch.from_numpy(samples)[None]
        return getattr(model, "logits", model)(records)[0].flatten()[:5].tolist()


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_stored_model_answers_as_it_did(path):
    stored = json.loads(path.with_name("answers.json").read_text())[path.name]
    assert answers(uavlit.load(path)) == pytest.approx(stored, rel=1e-3, abs=1e-5)


def test_stored_results_can_be_summarised(tmp_path, capsys):
    shutil.copytree(STORED / "format_1/job", tmp_path / "job")
    summarise(tmp_path)
    assert "f1_10dB" in capsys.readouterr().out
