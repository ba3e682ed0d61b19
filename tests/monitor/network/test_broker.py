"""With a real Mosquitto on loopback, and the shipped configuration."""

import re
import resource
import signal
import subprocess
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from uavlit.errors import UserError
from uavlit.monitor.network.broker import Broker
from uavlit.monitor.network.journal import stored_batches
from uavlit.monitor.network.mosquitto import LocalBroker
from uavlit.monitor.network.outbox import Outbox
from uavlit.monitor.network.publishing import publishing
from uavlit.monitor.records import Coverage, read_records
from uavlit.results import Emission


def test_every_decision_counts_once_across_a_killed_centre_and_broker(
    local, start_center, tmp_path, receiver, hops, until
):
    heard = {name: hops(6, 0.002 * seed, 0, 0.2, seed) for seed, name in enumerate(["north", "south", "west"])}
    outboxes = {name: Outbox(receiver) for name in heard}

    def hear(second):
        for name, outbox in outboxes.items():
            during = [emission for emission in heard[name] if second <= emission.end_s < second + 1]
            outbox.put([*during, Coverage(second, second + 1, receiver.band_hz)])

    def is_delivered():
        return all(outbox.delivered == outbox.produced for outbox in outboxes.values())

    center = start_center()
    with ExitStack() as nodes:
        for name, outbox in outboxes.items():
            nodes.enter_context(publishing(outbox, name, local.login(name), print, linger_s=60))
        hear(0), hear(1)
        until(lambda: (tmp_path / "center" / "fused.jsonl").stat().st_size)
        hear(2)
        until(lambda: all(outbox.oldest for outbox in outboxes.values()) or is_delivered())
        center.kill(), center.wait()
        hear(3)
        center = start_center("--until-ended", "3")
        until(is_delivered)
        hear(4)
        until(lambda: any(outbox.oldest for outbox in outboxes.values()) or is_delivered())
        local.kill()
        hear(5)
        local.start()
    board, said = center.communicate(timeout=90)

    assert center.returncode == 0 and local.passwords["center"] not in board + said
    stored = Counter((node, r) for node, batch in stored_batches(tmp_path / "center") for r in batch.records)
    decisions = {key: count for key, count in stored.items() if isinstance(key[1], Emission)}
    assert decisions == {(name, emission): 1 for name in heard for emission in heard[name]}
    assert f"{len(decisions):,} decisions" in board
    fused = [r for r in read_records(tmp_path / "center" / "fused.jsonl") if isinstance(r, Emission)]
    packets = {round((e.start_s - 0.002 * seed) / 0.002) for seed, own in enumerate(heard.values()) for e in own}
    assert len(fused) == len(packets)


def test_a_centre_that_was_restarted_beside_another_has_everything(
    local, start_center, tmp_path, receiver, hops, until
):
    outbox, heard, second = Outbox(receiver), hops(1)[:300], ("--output", tmp_path / "second")
    start_center()
    restarted = start_center(*second)
    with publishing(outbox, "north", local.login("north"), print, linger_s=60):
        outbox.put(heard[:100])
        until(lambda: [center.stored for center in outbox.centers.values()] == [100, 100])
        restarted.kill(), restarted.wait()
        outbox.put(heard[100:200])
        until(lambda: outbox.delivered == 200)
        start_center(*second)
        outbox.put(heard[200:])
    assert outbox.is_whole and outbox.summary().count(": 300") == 3
    for folder in ("center", "second"):
        assert [record for _, batch in stored_batches(tmp_path / folder) for record in batch.records] == heard


def test_a_clock_an_hour_behind_is_told_at_both_ends(local, start_center, tmp_path, receiver, hops, until, monkeypatch):
    center, start, said = start_center(), datetime.now(UTC) - timedelta(seconds=3), {"north": [], "south": []}
    outboxes = {"north": Outbox(replace(receiver, start_utc=start))}
    with monkeypatch.context() as wrong:
        wrong.setattr(time, "time", lambda right=time.time: right() - 3600)
        outboxes["south"] = Outbox(replace(receiver, start_utc=start - timedelta(hours=1)))
    with ExitStack() as nodes:
        for name, outbox in outboxes.items():
            nodes.enter_context(publishing(outbox, name, local.login(name), said[name].append, linger_s=0))
            outbox.put([*hops(1, missed=0.9), Coverage(0, 3, receiver.band_hz)])
            until(lambda outbox=outbox: outbox.delivered and (tmp_path / "center" / "fused.jsonl").stat().st_size)
        center.terminate()
        board, warnings = center.communicate(timeout=60)
    assert said["north"] == [] and warnings == "".join(f"uavlit: {line}\n" for line in said["south"])
    assert re.search(r"south's clock is 3,60\d s behind.*\n.*s behind the fusion", warnings)
    assert re.search(r"south +3,6\d\d s behind .*\nsouth: its clock is 3,60\d s behind", board)


def test_a_full_disk_stops_the_centre_with_one_line_and_loses_nothing(local, start_center, tmp_path, receiver, hops):
    outbox, heard = Outbox(receiver), hops(12)
    center = start_center(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)))
    with publishing(outbox, "north", local.login("north"), print, linger_s=60):
        outbox.put([*heard, Coverage(0, 12, receiver.band_hz)])
        said = center.communicate(timeout=90)[1]
        assert center.returncode == 1 and said.count("\n") == 1 and str(tmp_path / "center") in said, said
        center = start_center("--until-ended", "1")
    assert f"{len(heard):,} decisions, {len(heard):,} fused" in center.communicate(timeout=90)[0]
    assert sum(isinstance(r, Emission) for r in read_records(tmp_path / "center" / "fused.jsonl")) == len(heard)


def test_a_node_cannot_publish_as_another_or_read_its_messages(local, until):
    at_center, at_south = [], []
    with (
        local.login("center").connection("center", "uavlit/#", lambda *m: at_center.append(m), print),
        local.login("south").connection("south", "uavlit/#", lambda *m: at_south.append(m), print) as south,
        local.login("north").connection("north", "uavlit/acks/north", print, print) as north,
    ):
        for topic in ("uavlit/nodes/south", "uavlit/acks/south", "uavlit/nodes/north"):
            north.publish(topic, b"from north")
        until(lambda: at_center)
        south.publish("uavlit/nodes/south", b"from south")
        until(lambda: len(at_center) == 2)
    assert at_center == [("uavlit/nodes/north", b"from north"), ("uavlit/nodes/south", b"from south")]
    assert at_south == []


@pytest.mark.parametrize("password", [None, "wrong-secret"])
def test_a_refused_login_is_one_line_without_the_secret(local, password):
    login = replace(local.login("north"), password=password)
    with pytest.raises(UserError, match="refused north") as error, login.connection("north", "x", print, print):
        pass
    assert "secret" not in str(error.value) + repr(login)


def test_tls_checks_the_certificate(broker_folder, until):
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout server.key -out server.crt"
    naming = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request.split(), *naming], cwd=broker_folder, check=True, capture_output=True)
    with LocalBroker(broker_folder, []) as local:
        address, password = f"127.0.0.1:{local.port}", local.passwords["center"]
        with Broker.at(address, password, broker_folder / "server.crt").connection(
            "center", "x", print, print
        ) as client:
            assert client.socket().version().startswith("TLS")
        for other, fault in ((f"mqtts://{address}", "not trusted"), (address, "--ca-file")):
            with (
                pytest.raises(UserError, match=fault),
                Broker.at(other, password).connection("center", "x", print, print),
            ):
                pass


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_a_centre_cleanly(start_center, without_nohup, stop):
    center = start_center(preexec_fn=without_nohup)
    center.send_signal(stop)
    board, said = center.communicate(timeout=60)
    assert (center.returncode, said) == (0, "") and "0 decisions" in board


def test_only_loopback_goes_without_tls_and_a_password():
    """Nothing here connects."""
    assert Broker.at("localhost") == Broker("localhost", 1883, tls=False)
    assert Broker.at("[::1]:99") == Broker("::1", 99, tls=False)
    assert Broker.at("broker.invalid", "word") == Broker("broker.invalid", 8883, tls=True, password="word")
    assert Broker.at("broker.invalid", no_tls=True, no_password=True) == Broker("broker.invalid", 1883, tls=False)
    for address in ("broker.invalid", "127.0.0.1.invalid"):
        with pytest.raises(UserError, match="needs a password"):
            Broker.at(address, no_tls=True)


@pytest.mark.parametrize("address", ["me:secret@host.invalid", "host.invalid:secret", "", "http://x.invalid", "[::1"])
def test_a_bad_address_is_refused_without_being_repeated(address):
    with pytest.raises(UserError, match="--broker") as error:
        Broker.at(address, "word")
    assert ":secret" not in str(error.value)
