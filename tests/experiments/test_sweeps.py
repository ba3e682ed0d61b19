import csv
import json
import shutil
import statistics
import sys
from pathlib import Path

import pytest

import uavlit.experiments.fitting

ROOT = Path(__file__).parents[2]


def summary(folder):
    return list(csv.DictReader((folder / "summary.csv").open()))


@pytest.fixture
def trainings(monkeypatch):
    """The folders of the models that were trained, in order."""
    folders, run = [], uavlit.experiments.fitting.Fit.run
    monkeypatch.setattr(uavlit.experiments.fitting.Fit, "run", lambda fit: (run(fit), folders.append(fit.folder))[0])
    return folders


def test_each_model_is_trained_once_and_a_bad_job_costs_only_itself(cli, quick, trainings, tmp_path):
    sweep = ["backbone=cnn", "fusion=vote", "fusion.nodes=2,3", "fusion.threshold=2,3", "logger=csv"]
    result = cli("train", "-m", *sweep, *quick, f"run_dir={tmp_path}")
    assert result.status == 1
    assert "1 of 4 jobs failed" in result.err
    assert len(trainings) == len(set(trainings)) == 3
    rows = summary(tmp_path)
    assert [(row["fusion.nodes"], row["fusion.threshold"], row["seeds"]) for row in rows] == [
        ("2", "2", "1"),
        ("2", "3", "0"),
        ("3", "2", "1"),
        ("3", "3", "1"),
    ]
    assert "fusion.threshold=3" in rows[1]["error"]
    assert (tmp_path / rows[0]["folders"] / "best.ckpt").exists()
    assert (tmp_path / "summary.png").exists()


def test_models_are_not_shared_when_anything_in_their_recipe_differs(cli, bare, trainings, tmp_path):
    sweep = ["seed=0,1", "dataset.scenes.max_signals=2,3", "thorough=true,false"]
    assert cli("train", "-m", *sweep, *bare, f"run_dir={tmp_path}").status == 0
    assert len(trainings) == len(set(trainings)) == 4


def test_the_same_command_goes_on_with_an_interrupted_sweep(cli, bare, trainings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command, run = ["train", "-m", "seed=0,1,2", *bare], uavlit.experiments.fitting.Fit.run

    def interrupt_the_second(fit):
        if trainings:
            raise KeyboardInterrupt
        return run(fit)

    with monkeypatch.context() as patch:
        patch.setattr(uavlit.experiments.fitting.Fit, "run", interrupt_the_second)
        assert cli(*command).status == 130
    assert cli(*command).status == 0
    (folder,) = (tmp_path / "logs/train_sweep").iterdir()
    assert len(trainings) == 3
    assert summary(folder)[0]["seeds"] == "3"


def test_the_same_jobs_in_another_order_are_not_counted_twice(cli, bare, tmp_path):
    for overrides in (["seed=0", *bare], [*bare, "seed=0"]):
        assert cli("train", "-m", *overrides, f"run_dir={tmp_path}").status == 0
    assert summary(tmp_path)[0]["seeds"] == "1"


def test_the_summary_has_the_mean_and_spread_over_seeds(cli, quick, tmp_path):
    sweep = ["seed=0,1", "start_from=detector", "fusion=null", "studies.scenes=40", "studies.table_snrs_db=[-6]"]
    result = cli("train", "-m", *quick, *sweep, f"run_dir={tmp_path}")
    scores = [json.loads(path.read_text())["headline"]["f1_-6dB"] for path in tmp_path.glob("*/metrics.json")]
    (row,) = summary(tmp_path)
    assert float(row["f1_-6dB_mean"]) == pytest.approx(statistics.mean(scores))
    assert float(row["f1_-6dB_std"]) == pytest.approx(statistics.stdev(scores)) != 0
    assert f"{statistics.mean(scores):.4f} ± " in result.out


def test_wandb_gets_one_run_a_job_with_config_metrics_and_figures(start, quick, tmp_path, monkeypatch):
    for name in ("WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    sweep = ["seed=3,4", "fusion=null", "logger=wandb", "logger.wandb.offline=true", "run_dir=the-sweep"]
    process = start(ROOT / "train.py", "-m", *sweep, *quick)
    output = process.communicate()[0]
    assert process.returncode == 0, output
    logs = sorted(tmp_path.glob("the-sweep/*/wandb/offline-run-*/*.wandb"))
    assert len({log.name for log in logs}) == 2
    for log in logs:
        content = log.read_bytes()
        assert all(word in content for word in (b"the-sweep", b"learning_rate", b"val/score", b"test/f1_10dB"))
        assert list(log.parent.glob("files/media/images/gallery*.png"))


@pytest.mark.parametrize("launcher", ["parallel", "slurm_local"])
def test_launchers_run_jobs_side_by_side_and_share_their_model(start, bare, tmp_path, launcher):
    process = start(
        ROOT / "train.py", "-m", f"hydra/launcher={launcher}", "thorough=true,false", *bare, "run_dir=sweep"
    )
    output = process.communicate()[0]
    assert process.returncode == 0, output
    assert [row["seeds"] for row in summary(tmp_path / "sweep")] == ["1", "1"]
    assert len(list((tmp_path / "sweep/models").iterdir())) == 1


def test_the_slurm_config_composes(cli):
    assert "SlurmLauncher" in cli("train", "hydra/launcher=slurm", "--cfg", "hydra", "-p", "hydra.launcher").out


def test_optuna_searches_on_the_validation_score(cli, bare, tmp_path):
    tmp_path /= "new"
    search = ["hydra/sweeper=search", "hydra.sweeper.n_trials=3", "task.learning_rate=tag(log,interval(1e-4,1e-1))"]
    result = cli("train", "-m", *search, "start_from=detector", *bare, f"run_dir={tmp_path}")
    assert result.status == 0, result.err
    scores = [json.loads(path.read_text())["validation_score"] for path in tmp_path.glob("*/metrics.json")]
    assert len(summary(tmp_path)) == len(scores) == 3
    assert f"best_value: {max(scores)}" in (tmp_path / "optimization_results.yaml").read_text()


def test_failed_trials_do_not_end_optunas_search(cli, bare, tmp_path):
    search = ["hydra/sweeper=search", "hydra.sweeper.n_trials=3", "hydra.sweeper.sampler.n_startup_trials=1"]
    result = cli("train", "-m", *search, "task.learning_rate=interval(-2,-1)", *bare, f"run_dir={tmp_path}")
    assert "3 of 3 jobs failed" in result.err


def test_the_example_adds_a_backbone_a_waveform_and_a_dataset(start, quick, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/example", tmp_path, dirs_exist_ok=True)
    own = ["--config-dir", "conf", "dataset=uneven", "run_dir=run"]
    process = start("-m", "uavlit", "train", *own, "backbone=log_power", *quick)
    assert process.wait() == 0, process.stdout.read()
    assert "SWEEP" in (tmp_path / "run/tables/by_class.csv").read_text()
    assert "UAVLIT_PLUGINS" in cli("export", tmp_path / "run/best.ckpt", tmp_path / "out.onnx").err
    monkeypatch.setenv("UAVLIT_PLUGINS", "my_parts")
    few = ["studies.scenes=4", "studies.table_snrs_db=[10]", "thorough=false"]
    process = start("-m", "uavlit", "evaluate", *own, "checkpoint=run/best.ckpt", *few, "run_dir=evaluation")
    assert process.wait() == 0, process.stdout.read()
    assert "SWEEP" in (tmp_path / "evaluation/tables/by_class.csv").read_text()


def test_an_edit_to_a_module_that_an_own_part_imports_is_never_passed_over(cli, bare, trainings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("own").mkdir()
    Path("own/sizes.py").write_text("UNUSED = 1\n")
    Path("own/data.py").write_text(
        "from uavlit.data.scenes import MultiSignalData\nfrom . import sizes\nclass Data(MultiSignalData): ...\n"
    )
    command = ["train", "-m", "dataset._target_=own.data.Data", *bare, "run_dir=sweep"]
    assert cli(*command).status == 0
    Path("unrelated.py").touch()
    assert cli(*command, "thorough=true").status == 0
    assert len(trainings) == 1
    Path("own/sizes.py").write_text("UNUSED = 2\n")
    assert cli(*command).status == 0  # this process still runs the old code
    del sys.modules["own.sizes"], sys.modules["own.data"], sys.modules["own"]
    finished = {path: path.read_bytes() for path in (Path("sweep/summary.csv"), *Path("sweep").glob("*/job.json"))}
    refused = cli(*command)
    assert refused.status == 1 and "differs in digests.own_code" in refused.err.splitlines()[-1]
    assert finished == {path: path.read_bytes() for path in finished}
    cli(*command, "thorough=false")
    assert len(set(trainings)) == 2
