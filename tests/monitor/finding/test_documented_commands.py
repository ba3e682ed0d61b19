"""The commands and the example of docs/finding.md, at reduced size."""

import re
from pathlib import Path

from benchmarks.trials import finding
from benchmarks.trials.standards import STANDARDS

ROOT = Path(__file__).parents[3]


def test_the_trial_prints_a_row_for_each_standard(capsys):
    finding.main(1)
    rows = capsys.readouterr().out.splitlines()[2:]
    assert [row.split(" | ")[0] for row in rows] == [f"| {name}" for name in STANDARDS]


def test_the_python_example_finds_its_tone(capsys):
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/finding.md").read_text(encoding="utf-8"), re.DOTALL)[1], {})
    assert capsys.readouterr().out == "TONE 0.05 100000.0\n"
