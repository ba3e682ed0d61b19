import csv
import json
import subprocess
import sys
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import pytest

import uavlit
from uavlit.monitor.records import Coverage, Receiver, from_json, read_records
from uavlit.recordings.annotations import write_sigmf
from uavlit.recordings.opening import open_recording
from uavlit.results import Emission, Link

STORED = Path(__file__).with_name("stored") / "format_1.jsonl"


def records(result, kind):
    return [record for record in map(from_json, result.out.splitlines()) if isinstance(record, kind)]


def rows(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_table_lists_emissions_and_ends_with_links(scan, hopper):
    result = scan(hopper.name)
    title, _, *lines = result.out.splitlines()
    assert (result.status, result.err) == (0, "")
    assert title == "hop_433.92M_1000k.cu8: cu8, 1 MS/s, 0.12 s, centre 433.92 MHz"
    assert [float(line.split()[0]) for line in lines[:24]] == pytest.approx(
        [0.0015 + n / 200 for n in range(24)], abs=1e-4
    )
    assert lines[24] == "24 emissions, 1 link"
    assert "24" in lines[-1].split()
    assert list(hopper.parent.iterdir()) == [hopper]


def test_json_csv_and_python_agree(scan, hopper):
    result = scan(hopper, "--json", "--csv", "a.csv", "--name", "roof", "--start-utc", "2026-05-01T14:00:00+02:00")
    emissions, band_hz = list(uavlit.scan(hopper)), (433.42e6, 434.42e6)
    assert from_json(result.out.splitlines()[0]) == Receiver(
        "roof", datetime(2026, 5, 1, 12, tzinfo=UTC), band_hz, True
    )
    assert records(result, Emission) == emissions
    assert records(result, Coverage) == [Coverage(0, 0.12, band_hz)]
    assert [link.emissions for link in records(result, Link)] == [emissions]
    for row, emission in zip(rows("a.csv"), emissions, strict=True):
        assert row.items() >= {key: str(value) for key, value in asdict(emission).items()}.items() | {("link", "1")}


def test_a_stored_result_of_format_1_is_still_read_and_has_the_keys_written_today(scan, hopper):
    def keys(text):
        return {(record["type"], key) for record in map(json.loads, text.splitlines()) for key in record}

    receiver, *emissions, coverage, link = read_records(STORED)
    assert receiver == Receiver("roof", datetime(2026, 5, 1, 12, tzinfo=UTC), (433.42e6, 434.42e6), True, version=1)
    assert coverage == Coverage(0, 0.04, receiver.band_hz)
    assert [emission.start_s for emission in emissions] == pytest.approx([0.0015 + n / 200 for n in range(8)], abs=1e-4)
    assert (link.emissions, link.packet_period_s) == (emissions, pytest.approx(0.005, rel=0.01))
    assert keys(STORED.read_text()) <= keys(scan(hopper, "--json").out)


def test_stdin_gives_what_the_file_does(scan, start_scan, hopper):
    process = start_scan("-", "--json", "--datatype", "cu8", "--sample-rate", "1M", "--center-frequency", "433.92M")
    out, err = process.communicate(hopper.read_bytes() + b"\x80")
    assert out.decode().splitlines()[1:] == scan(hopper, "--json").out.splitlines()[1:]
    assert err.startswith(b"uavlit: warning: stdin: truncated")


def test_a_break_in_time_moves_the_receivers_clock(scan, hopper):
    path = write_sigmf("a", open_recording(hopper).read(), 1e6, start_utc=datetime(2026, 5, 1, tzinfo=UTC))
    document = json.loads(path.read_text())
    document["captures"].append({"core:sample_start": 60_000, "core:datetime": "2026-05-01T00:00:10.06Z"})
    path.write_text(json.dumps(document))
    first, second = records(scan(path, "--json"), Receiver)
    assert (second.start_utc - first.start_utc).total_seconds() == 10


def test_long_scans_are_grouped_in_batches_and_lose_nothing(scan, hopper, monkeypatch):
    monkeypatch.setattr("uavlit.monitor.outputs.base.BATCH_EMISSIONS", 12)
    assert "24 emissions, 2 links" in scan(hopper, "--csv", "a.csv", "--sigmf", "a").out
    assert [row["link"] for row in rows("a.csv")] == ["1"] * 12 + ["2"] * 12
    assert len(json.loads(Path("a.sigmf-meta").read_text())["annotations"]) == 24


@pytest.mark.parametrize(
    "stem", ["two words", "a=b,c", "größe 無線", "=1+1", "@x", "line\nbreak\x1b[2J", "\udcff"], ids=range(7)
)
def test_odd_names_work_and_stay_text(scan, hopper, stem):
    name = hopper.rename(f"{stem}_1000k.cu8").name
    result = scan(name, "--csv", f"{stem}.csv", "--sigmf", stem, "--report", f"{stem}.html")
    assert (result.status, result.err) == (0, "")
    assert result.out.splitlines()[0].endswith("(frequencies are offsets)")
    assert "\x1b" not in result.out
    expected = "'" * (stem[0] in "=@") + name.encode(errors="backslashreplace").decode()
    assert {row["file"] for row in rows(f"{stem}.csv")} == {expected}
    assert len(records(scan(f"{stem}.sigmf-meta", "--json"), Emission)) == 24


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "uavlit", "scan", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--sample-rate" in result.stdout
    assert "numpy" not in result.stderr
