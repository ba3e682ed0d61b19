"""The experiment commands and Python examples that the docs show, at reduced size."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TINY = ["trainer.max_epochs=1", "dataset.train_size=8", "dataset.val_size=4", "dataset.batch_size=4", "logger=null"]
TINY_PAPER = ["backbone.stages=[[4],[4]]", "pretraining.dataset.train_size=8", "pretraining.dataset.val_size=4"]


def blocks(language, *pages):
    text = "".join((ROOT / page).read_text(encoding="utf-8") for page in pages)
    return re.findall(rf"```{language}\n(.*?)```", text, flags=re.DOTALL)


def experiments():
    lines = "".join(blocks("sh", "docs/experiments.md", "docs/models/detector.md", "docs/fusion.md")).splitlines()
    return sorted({shlex.join(shlex.split(line, comments=True)) for line in lines if line.startswith("python ")})


@pytest.mark.parametrize("command", experiments())
def test_experiment_commands_run(cli, tmp_path, command):
    _, program, *arguments = shlex.split(command)
    sizes = (TINY if program == "train.py" else []) + (TINY_PAPER if "paper_detection" in command else [])
    result = cli(program.removesuffix(".py"), *arguments, *sizes, "studies=null", f"run_dir={tmp_path}")
    assert result.status == 0, result.err
    assert list(tmp_path.rglob("metrics.json"))


@pytest.mark.parametrize("code", blocks("python", "docs/extending.md", "docs/models/detector.md", "docs/fusion.md"))
def test_python_examples_run(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
