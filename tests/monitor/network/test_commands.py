"""`uavlit fuse`, `node`, `center` and `demo`, as a user runs them."""

import json
import signal
import subprocess
import sys
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from uavlit.errors import UserError
from uavlit.monitor.network import mosquitto
from uavlit.monitor.network.broker import Broker
from uavlit.monitor.network.journal import open_journal
from uavlit.monitor.network.messages import Ack, Batch, decode
from uavlit.monitor.records import Coverage, to_json
from uavlit.results import Emission


@pytest.fixture
def write(tmp_path, receiver):
    def write_log(name, emissions, **changes):
        records = [replace(receiver, **changes), *emissions, Coverage(0, 1, receiver.band_hz)]
        (tmp_path / name).write_text("".join(f"{to_json(record)}\n" for record in records), encoding="utf-8")
        return tmp_path / name

    return write_log


def typed(result, kind):
    assert result.status == 0, result.err
    return [record for record in map(json.loads, result.out.splitlines()) if record["type"] == kind]


def test_fuse_lines_up_start_times_and_names_the_link(cli, write, receiver, hops):
    later = write("é = b.jsonl", hops(1, clock_s=-0.03), start_utc=receiver.start_utc + timedelta(seconds=0.033))
    files = write("a.jsonl", hops(1, missed=0.3)), later
    result = cli("fuse", *files, "--json")
    assert len(typed(result, "emission")) == len(hops(1)) and "clock +1.500 ms" in result.err
    assert [link["name"] for link in typed(result, "link")] == ["ExpressLRS 2.4 GHz 500 Hz"]
    assert "450 emissions, 1 link" in cli("fuse", *files).out

    again = files[0].with_name("fused.jsonl")
    again.write_text(result.out)
    assert len(typed(cli("fuse", again, "--json"), "emission")) == len(hops(1))


@pytest.mark.parametrize(
    ("changes", "fault"),
    [({"start_utc": None}, "--same-start"), ({"absolute": False}, "--center-frequency"), ({"version": 2}, "version 2")],
)
def test_fuse_refuses_what_it_cannot_line_up(cli, write, changes, fault):
    result = cli("fuse", write("a", []), write("b", [], **changes))
    assert result.status == 1 and fault in result.err and result.err.count("\n") == 1


def test_fuse_says_when_it_assumes_a_common_start(cli, write, hops):
    result = cli("fuse", write("a", hops(1), start_utc=None), write("b", hops(1), start_utc=None), "--json")
    assert len(typed(result, "emission")) == len(hops(1)) and "started together" in result.err


def test_fuse_names_a_bad_file(cli, write, tmp_path):
    good, bad = write("a", []), tmp_path / "b"
    for text, fault in (("", "receiver record"), (good.read_text() + "start_s,label\n", "line 3")):
        bad.write_text(text)
        assert fault in cli("fuse", good, bad).err
    assert "twice" in cli("fuse", good, good).err
    assert "not one that" in cli("fuse", tmp_path).err


def test_the_demo_names_both_links_and_its_folder_can_be_fused_again(cli, broker_folder, tmp_path, monkeypatch):
    monkeypatch.delattr(signal, "SIGHUP")  # as on Windows
    result = cli("demo", "--nodes", 2, "--seconds", 2, "--output", tmp_path / "out")
    assert result.status == 0 and result.out.count("ended") == 2, result.err
    links = typed(cli("fuse", tmp_path / "out", "--json"), "link")
    assert {link["name"] for link in links if link["is_uav"]} == {"ExpressLRS 900 MHz 200 Hz", "TBS Crossfire"}


def test_without_mosquitto_the_demo_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setattr(mosquitto.shutil, "which", lambda *_, **__: None)
    result = cli("demo")
    assert result.status == 1 and "apt-get install mosquitto" in result.err


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_node_on_stdin_publishes_decisions_and_hands_over_at_a_signal(local, tmp_path, until, without_nohup, stop):
    samples = np.random.default_rng(0).normal(0, 0.01, 2**21).astype(np.float32).view(np.complex64)
    samples[50_000:70_000] += 0.1 * np.exp(0.6j * np.arange(20_000))
    (tmp_path / "password").write_text(local.passwords["north"] + "\r\n")
    flags = (
        f"- --name north --datatype cf32 --sample-rate 250k --center-frequency 433.92M --broker 127.0.0.1:{local.port}"
    )
    command = [sys.executable, "-m", "uavlit", "node", *flags.split(), "--password-file", tmp_path / "password"]
    batches = {}

    def acknowledge(_topic, payload):
        batch = decode(Batch, payload)
        batches[batch.sequence] = batch
        ack = Ack(version=1, boot=batch.boot, sequence=batch.sequence)
        center.publish("uavlit/acks/north", ack.model_dump_json())

    with (
        local.login("center").connection("center", "uavlit/nodes/+", acknowledge, print) as center,
        subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=without_nohup) as node,
    ):
        node.stdin.write(samples.tobytes())
        node.stdin.flush()
        until(lambda: batches)
        node.send_signal(stop)
        said, status = node.stderr.read().decode(), node.wait(60)
    heard = [record for batch in batches.values() for record in batch.records if isinstance(record, Emission)]
    assert status == 130 and said.endswith(f"decisions made: {len(heard)}, stored by the centre: {len(heard)}\n"), said
    burst = max(heard, key=lambda emission: emission.snr_db)
    assert (burst.start_s, burst.center_hz) == (pytest.approx(0.2, abs=0.002), pytest.approx(433.9439e6, abs=1e3))
    assert batches[max(batches)].last


@pytest.mark.parametrize(
    ("flags", "fault"),
    [
        (["--name", "a/b"], "node's name"),
        (["--password-file", "hunter2"], "readable"),
        (["--channel", "1"], "no channel 1"),
        ([], "--center-frequency"),
    ],
)
def test_a_node_refuses_bad_flags_before_it_connects(cli, tmp_path, flags, fault):
    np.random.default_rng(0).normal(size=8192).astype(np.float32).tofile(tmp_path / "x.cf32")
    result = cli("node", tmp_path / "x.cf32", "--sample-rate", "1M", "--name", "a", *flags)
    assert result.status == 1 and fault in result.err and "hunter2" not in result.err


def test_fuse_says_when_receivers_share_nothing(cli, write, receiver, hops):
    first, late = write("a", hops(1)), write("b", hops(1), start_utc=receiver.start_utc + timedelta(hours=2))
    assert cli("fuse", first, late).err.count("see its start time") == 2
    assert "warning" not in cli("fuse", first, write("c", hops(1))).err + cli("fuse", first).err


def test_fuse_refuses_a_negative_tolerance(write):
    command = [sys.executable, "-m", "uavlit", "fuse", write("a", []), "--frequency-tolerance=-5k"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 2 and "must not be negative" in result.stderr


def test_the_demo_keeps_out_of_a_real_centres_folder(cli, tmp_path):
    with open_journal(tmp_path):
        pass
    result = cli("demo", "--output", tmp_path)
    assert result.status == 1 and "not empty" in result.err


@pytest.mark.parametrize("password", ["hunter2\r", "hunter2\udce9"], ids=["crlf", "latin-1"])
def test_a_mangled_password_is_named_and_not_shown(password):
    with pytest.raises(UserError, match="not printable") as error:
        Broker.at("127.0.0.1", password)
    assert "hunter2" not in str(error.value)
