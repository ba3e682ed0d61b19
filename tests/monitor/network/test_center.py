import json
import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from uavlit.cli.network.board import board
from uavlit.errors import UserError
from uavlit.monitor.network.center import Center
from uavlit.monitor.network.journal import open_journal, stored_batches
from uavlit.monitor.network.messages import MAX_BYTES
from uavlit.monitor.network.outbox import Outbox
from uavlit.monitor.records import Coverage, Receiver, read_records
from uavlit.results import Emission, Link


class Rig:
    """A centre and nodes on a clock of their own, with no broker between them."""

    def __init__(self, receiver, names):
        self.receiver, self.now = receiver, receiver.start_utc.timestamp()
        self.outboxes = {name: Outbox(receiver) for name in names}

    def hear(self, name, emissions, second):
        during = [emission for emission in emissions if second <= emission.end_s < second + 1]
        self.outboxes[name].put([*during, Coverage(second, second + 1, self.receiver.band_hz)])

    def run(self, center, seconds=1, muted=(), deliver=lambda payloads: payloads, acks=True):
        for _ in range(2 * seconds):
            self.now += 0.5
            for name, outbox in self.outboxes.items():
                for payload in () if name in muted else deliver(outbox.payloads(again=True)):
                    center.receive(name, payload, self.now)
            center.advance(self.now)
            for name, ack in center.commit() if acks else ():
                self.outboxes[name].acknowledge(ack)

    def end(self, center, **options):
        for outbox in self.outboxes.values():
            outbox.close(0)
        self.run(center, 15, **options)


def results(folder, kind=Emission):
    return [record for record in read_records(folder / "fused.jsonl") if isinstance(record, kind)]


@pytest.fixture
def journal(tmp_path):
    with open_journal(tmp_path) as opened:
        yield opened


def test_lost_repeated_and_reordered_messages_count_once(journal, tmp_path, receiver, hops):
    rig, turns = Rig(receiver, ["a", "b"]), iter(range(10**6))
    center = Center(journal, rig.now)
    for second in range(4):
        rig.hear("a", hops(4), second), rig.hear("b", hops(4, 0.003), second)
        rig.run(center, deliver=lambda payloads: [one for one in 2 * payloads[::-1] if next(turns) % 3])
    rig.end(center)
    assert [(node.decisions, node.late) for node in center.nodes.values()] == [(len(hops(4)), 0)] * 2
    assert len(results(tmp_path)) == len(hops(4))
    assert {link.name for link in results(tmp_path, Link)} == {"ExpressLRS 2.4 GHz 500 Hz"}
    assert [emission for link in results(tmp_path, Link) for emission in link.emissions] == results(tmp_path)


def test_a_crash_before_a_commit_loses_and_doubles_nothing(tmp_path, receiver, hops):
    rig = Rig(receiver, ["a", "b"])
    for second in range(6):
        rig.hear("a", hops(6), second), rig.hear("b", hops(6, 0.003), second)
        with open_journal(tmp_path) as journal:
            rig.run(center := Center(journal, rig.now), 3, acks=second % 2)
        with (tmp_path / "fused.jsonl").open("a") as torn:
            torn.write('{"type": "emis')
    with open_journal(tmp_path) as journal:
        rig.end(center := Center(journal, rig.now))
    assert sum(node.decisions for node in center.nodes.values()) == 2 * len(hops(6))
    assert len(results(tmp_path)) == center.counts["fused"] == len(hops(6))


def test_fusion_waits_out_a_broker_outage(journal, tmp_path, receiver, hops):
    rig = Rig(receiver, ["a", "b"])
    center = Center(journal, rig.now)
    for second in range(3):
        rig.hear("a", hops(3), second), rig.hear("b", hops(3), second)
        rig.run(center, 1 if second == 0 else 20, muted=() if second == 0 else ("a", "b"))
    rig.run(center, 3, muted=["b"])
    rig.end(center)
    assert [node.late for node in center.nodes.values()] == [0, 0]


def test_a_dead_node_holds_nothing_up_and_its_late_decisions_are_kept(journal, tmp_path, receiver, hops):
    rig = Rig(receiver, ["a", "b"])
    center = Center(journal, rig.now)
    for second in range(3):
        rig.hear("a", hops(3), second), rig.hear("b", hops(3), second)
        rig.run(center, muted=["b"] if second else [])
    rig.end(center, muted=["b"])
    assert len(results(tmp_path)) == len(hops(3))
    rig.run(center, 3)
    assert center.nodes["b"].late == sum(emission.end_s >= 1 for emission in hops(3))
    assert len(results(tmp_path)) == len(hops(3))
    stored = [record for _, batch in stored_batches(tmp_path) for record in batch.records]
    assert sum(isinstance(record, Emission) for record in stored) == 2 * len(hops(3))


def test_a_killed_node_loses_only_what_was_not_acknowledged(journal, tmp_path, receiver, hops):
    rig = Rig(receiver, ["a"])
    center = Center(journal, rig.now)
    for second in range(3):
        rig.hear("a", hops(3), second)
        if second == 1:
            rig.outboxes["a"] = Outbox(receiver)
        rig.run(center)
    rig.end(center)
    assert [e.start_s for e in results(tmp_path)] == pytest.approx([e.start_s for e in hops(3) if e.end_s // 1 != 1])
    assert [covered.from_s for covered in results(tmp_path, Coverage)] == [0, 2]


def test_a_folder_of_format_1_is_carried_on_and_a_later_format_is_refused(tmp_path, receiver, hops):
    """It holds 1.5 s from nodes a and b, of which the first second is fused."""
    shutil.copytree(Path(__file__).with_name("stored"), tmp_path, dirs_exist_ok=True)
    before, rig = results(tmp_path), Rig(receiver, ["c"])
    rig.now += 60
    with open_journal(tmp_path) as journal:
        rig.end(center := Center(journal, rig.now))
    heard = hops(1.5, missed=0.95)
    assert 0 < len(before) < len(heard) and center.nodes["b"].decisions == len(heard)
    assert [e.start_s for e in results(tmp_path)] == pytest.approx([e.start_s + 0.0015 for e in heard])

    with closing(sqlite3.connect(tmp_path / "journal.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(UserError, match="has format 2"), open_journal(tmp_path):
        pass
    (tmp_path / "journal.sqlite").write_text("damaged" * 100)
    with pytest.raises(UserError, match="not a database"), open_journal(tmp_path):
        pass


def test_a_clock_far_ahead_makes_nobody_late(journal, receiver, hops):
    rig = Rig(receiver, ["a", "ahead"])
    rig.outboxes["ahead"] = Outbox(replace(receiver, start_utc=receiver.start_utc + timedelta(days=1)))
    center = Center(journal, rig.now)
    for second in range(8):
        rig.hear("a", hops(8, missed=0.9), second), rig.hear("ahead", hops(8, missed=0.9), second)
        rig.run(center)
    assert center.nodes["a"].late == 0 and center.counts["fused"] > 0


def test_results_that_are_moved_away_while_it_runs_are_begun_anew(journal, tmp_path, receiver, hops):
    rig = Rig(receiver, ["a"])
    center = Center(journal, rig.now)
    for second in range(3):
        rig.hear("a", hops(3), second), rig.run(center, 2)
    (tmp_path / "old").mkdir()
    (tmp_path / "fused.jsonl").rename(tmp_path / "old" / "fused.jsonl")
    rig.end(center)
    assert len(results(tmp_path, Receiver)) == 1 and results(tmp_path / "old")
    assert len(results(tmp_path)) + len(results(tmp_path / "old")) == len(hops(3))


def test_results_that_are_moved_away_just_before_a_commit_are_begun_anew(journal, tmp_path, receiver, hops):
    for emission in hops(1)[:2]:
        journal.append(receiver, [emission])
        (tmp_path / "fused.jsonl").rename(tmp_path / "old.jsonl")
        journal.commit({})
        assert list(read_records(tmp_path / "fused.jsonl")) == [receiver, emission]


def test_the_board_shows_a_node_whose_time_runs_ahead(journal, receiver, hops):
    rig = Rig(replace(receiver, start_utc=datetime.now(UTC) + timedelta(hours=2)), ["a"])
    center, console = Center(journal, rig.now), Console(width=120, record=True)
    rig.hear("a", hops(1), 0), rig.run(center)
    console.print(board(center))
    assert re.search(r"7,[12]\d\d s ahead", console.export_text())


def test_a_new_folder_takes_up_a_node_in_mid_run(tmp_path, receiver, hops):
    rig = Rig(receiver, ["a"])
    for second in range(2):
        with open_journal(tmp_path / str(second)) as journal:
            rig.hear("a", hops(2), second)
            rig.run(Center(journal, rig.now))
    assert rig.outboxes["a"].delivered == len(hops(2))


def test_a_folder_takes_one_centre_and_keeps_foreign_files(journal, tmp_path):
    with pytest.raises(UserError, match="another centre"), open_journal(tmp_path):
        pass
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "fused.jsonl").write_text("mine")
    with pytest.raises(UserError, match="without its journal"), open_journal(tmp_path / "other"):
        pass


def payload_of(receiver, emissions):
    outbox = Outbox(receiver)
    outbox.put([*emissions, Coverage(0, 1, receiver.band_hz)])
    return outbox.payloads()[0]


def test_bad_messages_are_counted_and_the_centre_goes_on(journal, receiver, hops):
    good, center = payload_of(receiver, hops(0.11)), Center(journal, 0)
    changes = [(b'"version": 1, "boot', b'"version": 2, "boot'), (b"0.9", b"NaN"), (b"0.9", b"7"), (b"+00:00", b"")]
    bad = [b"", b"\xff", b"[" * 10**5, good[:-1], good + b" " * MAX_BYTES, *(good.replace(*one) for one in changes)]
    for payload in [*bad, good]:
        center.receive("a", payload, 0)
    center.receive("../a", good, 0)
    assert center.counts["malformed"] == len(bad) + 1
    assert {name: node.decisions for name, node in center.nodes.items()} == {"a": len(hops(0.11))}


def test_no_value_in_any_field_stops_the_centre(tmp_path_factory, receiver, hops):
    good, now = payload_of(receiver, hops(0.11)), receiver.start_utc.timestamp()
    times = st.sampled_from(["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", 9e9, -9e9, 1e-320, 2**53 - 1])
    values = times | st.floats() | st.integers() | st.text(max_size=5) | st.none() | st.lists(st.floats(), max_size=3)
    folder = tmp_path_factory.mktemp("fuzz")

    @settings(max_examples=250, derandomize=True, deadline=None, database=None)
    @given(st.data())
    def survives(data):
        message = json.loads(good)
        message["boot"] = f"{data.draw(st.integers(0, 2**60)):016x}"
        part = data.draw(st.sampled_from([message, message["receiver"], message["records"][0], message["records"][-1]]))
        part[data.draw(st.sampled_from(sorted(part)))] = data.draw(values)
        center = Center(journal, now)
        center.receive("a", json.dumps(message).encode(), now)
        for later_s in (0, 5, 30, 35):
            center.advance(now + later_s)
        assert center.counts["malformed"] + len(center.nodes) == 1
        journal._database.rollback()

    with open_journal(folder) as journal:
        survives()
