"""A node and its centres, with lossy queues in place of a broker."""

import json
import random
import time
from collections import deque
from contextlib import ExitStack
from dataclasses import replace

import pytest

from uavlit.monitor.network.center import Center
from uavlit.monitor.network.journal import open_journal, stored_batches
from uavlit.monitor.network.messages import Ack, decode
from uavlit.monitor.network.notices import Notices
from uavlit.monitor.network.outbox import Outbox


@pytest.fixture
def centers(tmp_path):
    with ExitStack() as stack:
        yield [Center(stack.enter_context(open_journal(tmp_path / name)), time.time()) for name in "ab"]


def exchange(outbox, *centers, rounds=3):
    for _ in range(rounds):
        payloads = outbox.payloads(again=True)
        for center in centers:
            for payload in payloads:
                center.receive("north", payload, time.time())
            for _, ack in center.commit():
                outbox.acknowledge(ack)


def stored(folder):
    return [record for _, batch in stored_batches(folder) for record in batch.records]


@pytest.mark.parametrize("seed", range(5))
def test_each_centre_stores_everything_once_whatever_is_lost_or_delayed(centers, tmp_path, receiver, hops, seed):
    chance, outbox, heard = random.Random(seed), Outbox(receiver), hops(3)
    outbox.put(heard[:1])
    exchange(outbox, *centers)
    outbox.put(heard[1:])
    outbox.close(0)
    wires = [(center, deque(), deque()) for center in centers]
    for _ in range(500):
        payloads = outbox.payloads(again=chance.random() < 0.3)
        for center, down, up in wires:
            down += [payload for payload in payloads if chance.random() > 0.2]
            for _ in range(chance.randint(0, len(down))):
                center.receive("north", down.popleft(), 0)
            up += [ack for _, ack in center.commit() if chance.random() > 0.2]
            for _ in range(chance.randint(0, len(up))):
                outbox.acknowledge(up.popleft())
    assert outbox.is_whole and stored(tmp_path / "a") == stored(tmp_path / "b") == heard


def test_a_batch_is_never_repeated_for_being_slow(centers, receiver, hops):
    outbox, wire, sequences = Outbox(receiver), deque(), []
    outbox.put(hops(4))
    outbox.close(0)
    while not outbox.is_done:
        payloads = outbox.payloads(again=True)
        sequences += [sequence for payload in payloads if (sequence := json.loads(payload)["sequence"])]
        wire += payloads
        centers[0].receive("north", wire.popleft(), 0)
        outbox.acknowledge(centers[0].commit()[0][1])
    assert len(sequences) == len(set(sequences)) > 10


def test_messages_fit_in_32_kib(receiver, hops):
    outbox = Outbox(replace(receiver, name="n" * 64))
    outbox.put([replace(emission, label="\U0001f4e1" * 32) for emission in hops(1)])
    assert 30_000 < max(map(len, outbox.payloads())) < 2**15 - 1024  # with room for the topic


def test_a_centre_that_stays_away_is_named_and_holds_nobody_up(centers, receiver, hops):
    outbox, (here, away), heard = Outbox(receiver), centers, hops(10)
    outbox.put(heard[:100])
    exchange(outbox, here, away)
    outbox.put(heard[100:])
    outbox.close(0)
    exchange(outbox, here, rounds=10)
    assert outbox.delivered == len(heard) and not outbox.is_whole
    assert f"centre {here.id}: {len(heard):,}, stored by centre {away.id}: 100; not every" in outbox.summary()


@pytest.mark.parametrize("wait", [False, True], ids=["live", "file"])
def test_a_full_queue_gives_up_an_absent_centre_and_both_ends_count_it(centers, receiver, hops, monkeypatch, wait):
    monkeypatch.setattr("uavlit.monitor.network.outbox.PATIENCE_S", 0.01)
    outbox, (here, away) = Outbox(receiver, capacity=250), centers
    for present in ([here, away], [here], [here], [here], [here, away]):
        assert outbox.put(hops(1)[:100], wait)
        exchange(outbox, *present)
    outbox.close(0)
    exchange(outbox, here, away)
    assert [(center.nodes["north"].decisions, center.nodes["north"].missed) for center in centers] == [
        (500, 0),
        (200, 300),
    ]
    assert outbox.summary().endswith(f"{here.id}: 500, stored by centre {away.id}: 200") and not outbox.is_whole


def test_a_centre_of_release_0_1_0_gets_what_was_lost(receiver, hops):
    outbox = Outbox(receiver)
    outbox.put(hops(0.2))
    assert len(outbox.payloads(again=True)) == 2
    for sequence, repeats in ((0, 1), (0, 0), (1, 0)):
        outbox.acknowledge(decode(Ack, f'{{"version":1,"boot":"{outbox.boot}","sequence":{sequence}}}'.encode()))
        assert len(outbox.payloads()) == repeats
    assert outbox.delivered == len(hops(0.2))


@pytest.mark.parametrize(("error_s", "words"), [(-3600, "3,600 s behind"), (60, "60 s ahead"), (0, None)])
def test_a_wrong_clock_is_told_once_and_a_slow_message_is_none(centers, receiver, hops, error_s, words):
    outbox, said = Outbox(receiver), []
    notices = Notices(said.append)
    for delay_s in (0.05, 30, 0.1):
        outbox.put(hops(0.2))
        centers[0].receive("north", outbox.payloads()[0], time.time() - error_s + delay_s)
        notices.of_timing(*centers[0].commit()[0])
    assert [f"north's clock is {words}," in line for line in said] == [True] * bool(words)
