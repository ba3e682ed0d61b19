"""What docs/scanning.md shows, run with the shipped models."""

import io
import re
import shlex
from pathlib import Path

import pytest

from uavlit.recordings.hertz import format_hertz
from uavlit.recordings.names import parse_name

PAGE = (Path(__file__).parents[3] / "docs" / "scanning.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE.replace("\\\n", ""), flags=re.DOTALL)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, hopper_bytes):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(hopper_bytes)))
    Path("g001_433.92M_250k.cu8").write_bytes(hopper_bytes)
    Path("capture.bin").write_bytes(bytes(byte for level in hopper_bytes for byte in (0, level ^ 128)))


@pytest.mark.parametrize("block", blocks("sh"), ids=lambda block: block[:30])
def test_the_commands_run_and_find_something(cli, block):
    for line in block.replace("--duration 0.25", "--duration 0.03").splitlines():
        command = line.split(" | ")[-1].replace("*.cu8", "g001_433.92M_250k.cu8")
        result = cli(*shlex.split(command, comments=True)[1:])
        assert (result.status, result.err) == (0, ""), line
        assert "simulate" in line or re.search(r'[1-9]\d* emissions|"emission"', result.out), line


def test_the_python_example_runs(capsys):
    exec(*blocks("python"), {})
    assert capsys.readouterr().out.endswith("False 24\n")


def test_names_are_read_as_the_table_says():
    rows = re.findall(r"(?m)^\| `(\d[^`]*)`[^|]*\| (.*) \| (.*) \|$", PAGE)
    assert rows
    for name, center, rate in rows:
        hints = parse_name(f"a_{name}.cu8")
        assert (format_hertz(hints.center_hz) if hints.center_hz else "unknown") == center
        assert (format_hertz(hints.sample_rate_hz, "S/s") if hints.sample_rate_hz else "unknown") == rate
