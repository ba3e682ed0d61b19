from types import SimpleNamespace

import pytest
import torch

from uavlit.candidates import Candidates
from uavlit.experiments.studies.trials import Bench
from uavlit.signals.scenes import SceneGenerator


@pytest.fixture(scope="module")
def results(study):
    return study("studies", table_snrs_db=[10, -18], snrs_db=[2], single_signal_share=0.1)


def test_every_study_leaves_a_table_or_a_figure(results):
    shared = {"by_snr", "pr_curves", "confusion", "by_count", "by_modulation"}
    assert results.tables.keys() == shared | {"by_class", "cost", "faint"}
    assert results.figures == shared | {"gallery"}
    assert results.metrics["parameters"] == 7 and results.metrics["latency_ms"] > 0


def test_scores_by_snr_stand_beside_the_papers(results):
    assert [(row["snr_db"], row["paper_f1"]) for row in results.tables["by_snr"]] == [
        ("-18", "0.10885"),
        ("2", ""),
        ("10", "0.93784"),
    ]
    assert results.metrics["headline"] == {f"f1_{db}dB": results.metrics["by_snr"][db]["f1"] for db in ("10", "-18")}
    assert results.metrics["by_snr"]["10"]["recall"] == pytest.approx(3 / 5, abs=0.12)


def test_the_confusion_matrix_shows_the_oracles_mistakes(results):
    cells = {(row["truth"], name) for row in results.tables["confusion"] for name in list(row)[1:] if int(row[name])}
    assert cells == {("ASK", "ASK"), ("FSK", "FSK"), ("QAM", "ASK"), ("DSB", "DSB"), ("SSB", "nothing")}


def test_scores_by_class_show_them_too(results):
    expected = {"ASK": 1, "FSK": 1, "QAM": 0, "DSB": 1, "SSB": 0}
    assert {label: by_snr["2"]["f1"] for label, by_snr in results.metrics["by_modulation"].items()} == expected
    assert {label: scores["recall"] for label, scores in results.metrics["mixed"]["by_class"].items()} == expected


def test_recall_by_count_is_nil_where_the_precision_is_out_of_reach(study, results):
    assert [scores["recall"] for scores in results.metrics["by_count"].values()] == [0] * 4
    lenient = study("studies", table_snrs_db=[0], snrs_db=[], least_precision=0.5).metrics["by_count"]
    assert all(scores["recall"] == scores["precision"] > 0.5 for scores in lenient.values())


def test_looser_readings_of_the_lowest_snr_forgive_the_oracles_mistakes(results):
    rows = {row["reading"]: row for row in results.metrics["faint"]}
    assert rows["protocol"]["f1"] == results.metrics["by_snr"]["-18"]["f1"]
    assert rows["own threshold"]["threshold"] < 0.1  # low enough for the doubted SSB
    assert rows["protocol"]["f1"] < rows["own threshold"]["f1"] < rows["own threshold, labels ignored"]["f1"] == 1


def test_test_scenes_repeat_and_differ_from_validation_scenes():
    class Blind(SimpleNamespace):
        def __call__(self, spectra):
            return Candidates(torch.zeros(len(spectra), 1, 2), *torch.zeros(2, len(spectra), 1))

    bench = Bench(Blind(parameters=lambda: iter([torch.zeros(1)])), SceneGenerator(), [0])
    first = bench.trial(510, snr_db=6).boxes
    assert len(first.unique(dim=0)) == 510
    assert torch.equal(first, bench.trial(510, snr_db=6.0).boxes)
    assert not torch.equal(first, bench.trial(510, "val", snr_db=6).boxes)
