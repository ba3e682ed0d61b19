import json
from dataclasses import replace

import pytest
import torch

from uavlit.data.recordings import RecordingsData
from uavlit.errors import UserError
from uavlit.recordings.annotations import write_sigmf
from uavlit.signals.draws import Draws
from uavlit.signals.field.scenes import render
from uavlit.signals.field.transmitters import Transmitter


def record(path, label, seed=0, center_hz=868e6):
    """Two LoRa packets, annotated as `label`."""
    lora = Transmitter("CHIRP", 125e3, 0.005, 20, [0.001, 0.01], [-2e5, 1e5], symbol_rate_hz=125e3 / 64)
    scene = render([lora], 20_000, 1e6, Draws(seed))
    truth = [replace(e, label=label, low_hz=e.low_hz + 868e6, high_hz=e.high_hz + 868e6) for e in scene.emissions]
    return write_sigmf(path, scene.samples, 1e6, center_hz, truth)


def dataset(path, **options):
    return RecordingsData(path=path, train_size=8, val_size=1, batch_size=8, **options)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine").mkdir()
    for number in range(5):
        record(tmp_path / "mine" / f"{number}", " LoRa", number)
    return tmp_path / "mine"


def test_each_file_is_in_one_split_whatever_the_seed(folder):
    (folder / "again.sigmf-meta").symlink_to(folder / "0.sigmf-meta")
    paths = dataset(folder).files.paths
    assert all(paths.values())
    assert len({file for files in paths.values() for file in files}) == 5
    assert dataset(folder, seed=7).files.paths == paths


@pytest.mark.filterwarnings("ignore:with so few files")
@pytest.mark.parametrize("prefix", "abcdef")
def test_adding_files_keeps_training_files_out_of_the_test(tmp_path, prefix):
    trained_on = set()
    for count in range(1, 61):
        (tmp_path / f"{prefix}{count}.sigmf-meta").touch()
        paths = dataset(tmp_path).files.paths
        assert count < 3 or all(paths.values())
        assert not trained_on & {*paths["test"], *paths["val"]}
        trained_on |= set(paths["train"] if count >= 8 else ())
    assert 25 < len(paths["train"]) < 47


def test_a_shipped_model_is_evaluated_on_all_files(cli, folder, tmp_path):
    options = "checkpoint=field dataset=recordings dataset.test_share=1"
    result = cli("evaluate", *options.split(), f"dataset.path={folder}", f"run_dir={tmp_path / 'run'}")
    assert result.status == 0, result.err
    metrics = json.loads((tmp_path / "run" / "metrics.json").read_text())
    assert (metrics["naming"]["emissions"], metrics["headline"]["label_accuracy"]) == (10, 1)


def test_fine_tuning_learns_the_users_own_meaning(train, folder):
    options = "experiment=fine_tune_field +dataset.labels.lora=SSB dataset.train_size=160 task.learning_rate=0.02"
    metrics = json.loads((train(*options.split(), f"dataset.path={folder}") / "metrics.json").read_text())
    assert metrics["headline"]["label_accuracy"] == 1


def test_results_of_older_annotations_are_not_served_again(cli, folder):
    options = "checkpoint=field dataset=recordings dataset.test_share=1"
    command = ["evaluate", *options.split(), f"dataset.path={folder}", f"run_dir={folder / 'run'}"]
    assert cli(*command).status == cli(*command).status == 0
    meta = folder / "0.sigmf-meta"
    meta.write_text(meta.read_text().replace("LoRa", "OFDM"))
    assert "differs in digests.data_files" in cli(*command).err


def test_training_batches_mix_in_simulated_emissions(folder):
    batch = dataset(folder, labels={"lora": "tone"}).generate(40, Draws(0), "train")
    assert torch.equal(batch.labels[:20], torch.full([20], 9))
    assert len(batch.labels[20:].unique()) > 4


def test_labels_that_mean_nothing_are_named(folder):
    record(folder / "odd", "my drone")
    with pytest.warns(UserWarning, match="2 annotations .* 'my drone'"):
        assert len(list(dataset(folder, test_share=1).test_excerpts())) == 10
    with pytest.raises(UserError, match=r"no usable annotation; say in dataset\.labels .*'my drone'"):
        list(dataset(folder / "odd.sigmf-data").test_excerpts())
    with pytest.raises(UserError, match="WIFI is not one of ASK"):
        dataset(folder, labels={"my drone": "wifi"})


def test_unusable_input_is_refused(tmp_path):
    with pytest.raises(UserError, match="no SigMF recording at"):
        dataset(tmp_path)
    data = dataset(record(tmp_path / "retuned", "FSK", center_hz=433e6))
    with pytest.raises(UserError, match="no file is left for the train split"):
        data.setup("fit")
    with pytest.raises(UserError, match="outside the recording's time or band"):
        list(data.test_excerpts())
