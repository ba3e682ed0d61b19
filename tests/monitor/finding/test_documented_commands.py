"""The benchmark commands of docs/finding.md, at reduced size."""

import re

from benchmarks import scan
from benchmarks.trials import finding
from benchmarks.trials.standards import STANDARDS


def test_the_trial_prints_a_row_for_each_standard(capsys):
    finding.main(1)
    rows = capsys.readouterr().out.splitlines()[2:]
    assert [row.split(" | ")[0] for row in rows] == [f"| {name}" for name in STANDARDS]


def test_a_stream_at_20_ms_per_second_is_scanned_in_little_memory(capsys):
    scan.stream(0.1)
    assert int(re.search(r"at most (\d+) MiB", capsys.readouterr().out)[1]) < 1024
