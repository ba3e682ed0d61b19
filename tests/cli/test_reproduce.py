import json

import pytest

TINY = (
    *("backbone.stages=[[2],[2],[2],[2]]", "head.hidden=4", "dataset.train_size=16", "dataset.val_size=8"),
    *("trainer.max_epochs=3", "pretraining.trainer.max_epochs=1", "logger=csv"),
    *("fusion.nodes=2", "fusion.threshold=2"),
    *("pretraining.dataset.train_size=10", "pretraining.dataset.val_size=5"),
    *("studies.scenes=4", "studies.snrs_db=[]", "studies.table_snrs_db=[10,0]"),
)


def test_one_command_gives_every_table_and_figure(cli, tmp_path):
    result = cli("reproduce", *TINY, "--backbone", "complex_conv", "--run-dir", tmp_path)
    assert result.status == 0, result.err
    assert {path.name for path in tmp_path.glob("tables/*")} == {f"table_{number}.csv" for number in range(3, 8)}
    assert {path.name for path in tmp_path.glob("figures/*")} == {f"figure_{number}.png" for number in range(7, 11)}
    table = json.loads((tmp_path / "metrics.json").read_text())["table_5"]
    assert [(row["f1"] is None, round(row["paper_f1"], 4)) for row in table] == [
        (False, 0.8405),
        (False, 0.8678),
        (False, 0.8933),
        (True, 0.8343),
    ]

    recipes = [json.loads(path.read_text())["recipe"] for path in tmp_path.glob("models/*/trained.json")]
    trained = sorted((recipe["trainer"]["max_epochs"], recipe["dataset"].get("share", 1)) for recipe in recipes)
    assert trained == [(1, 1), (2, 0.6), (2, 0.6), (3, 1)]  # one pretraining serves all

    (record,) = (path for path in tmp_path.glob("*/job.json") if '"vote"' in path.read_text())
    record.write_text(json.dumps(json.loads(record.read_text()) | {"error": "the disk was full"}))
    assert cli("reproduce", *TINY, "--backbone", "complex_conv", "--run-dir", tmp_path).status == 0

    other = cli("reproduce", *TINY, "seed=1", "--run-dir", tmp_path)
    assert other.status == 1 and "holds a reproduction" in other.err


def test_other_scenes_are_not_set_beside_the_papers_scores(cli, tmp_path):
    result = cli("reproduce", *TINY, "dataset.scenes.max_signals=2", "--backbone", "cnn", "--run-dir", tmp_path)
    assert result.status == 0, result.err
    tables = json.loads((tmp_path / "metrics.json").read_text())
    assert {row["paper_f1"] for number in (4, 5, 6) for row in tables[f"table_{number}"]} == {None}


@pytest.mark.parametrize(
    "override", ["seed=0,1", "backbone=cnn", "fusion=vote", "no such thing", "trainer.max_epoch=3", "fusion.nodes=2"]
)
def test_overrides_that_cannot_work_stop_it_at_once(cli, tmp_path, override):
    result = cli("reproduce", override, "--run-dir", tmp_path / "run")
    assert result.status == 1 and len(result.err.splitlines()) == 1
    assert not (tmp_path / "run").exists()


def test_a_folder_of_other_files_is_left_alone(cli, tmp_path):
    (tmp_path / "metrics.json").write_text("mine")
    assert "holds other files" in cli("reproduce", "--run-dir", tmp_path).err
    assert (tmp_path / "metrics.json").read_text() == "mine"
