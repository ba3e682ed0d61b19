"""The papers' scores stand only beside scores on the papers' data."""

import json

import pytest

FEW = {
    "detector": ["studies.scenes=4", "studies.table_snrs_db=[10]", "fusion.nodes=2"],
    "snr": ["studies.records=1"],
}


@pytest.fixture
def evaluate(cli, tmp_path):
    def run(model, *overrides):
        arguments = [f"checkpoint={model}", *FEW[model], *overrides, "thorough=false", "logger=null"]
        result = cli("evaluate", *arguments, f"run_dir={tmp_path}")
        assert result.status == 0, result.err
        return tmp_path

    return run


@pytest.mark.parametrize(
    ("override", "by_snr", "mixed"),
    [
        ("dataset.train_size=5", True, True),
        ("studies.mixed_snrs_db=[20]", True, False),
        ("dataset.scenes.modulations.QAM.side=8", False, False),
    ],
)
def test_detection(evaluate, override, by_snr, mixed):
    run = evaluate("detector", override)
    metrics = json.loads((run / "metrics.json").read_text())
    assert ("0.93784" in (run / "tables/by_snr.csv").read_text()) == by_snr
    assert bool(metrics["mixed"]["paper_f1"]) == bool(metrics["fusion"]["paper_f1"]) == mixed


@pytest.mark.parametrize("override", ["dataset.link.modulation=qpsk", "dataset.classes_db=[-5,0,5]"])
def test_snr(evaluate, override):
    assert "paper" not in (evaluate("snr", override) / "tables/methods.csv").read_text()
