import threading
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from uavlit.errors import UserError
from uavlit.monitor.network.backlog import Backlog
from uavlit.monitor.network.messages import Ack, Batch, decode
from uavlit.monitor.network.node import report, watch_live
from uavlit.monitor.network.outbox import Outbox
from uavlit.monitor.records import Coverage
from uavlit.recordings.datatypes import parse_datatype
from uavlit.recordings.recording import Recording, Segment

CHUNK = 4096


def stream(chunks, rate_hz):
    source = SimpleNamespace(datatype=parse_datatype("cf32"), sample_count=None, chunks=lambda *_: chunks)
    return Recording("stdin", source, rate_hz, (Segment(0, None, 433e6),))


def noise(count):
    return np.random.default_rng(0).normal(0, 0.01, (count, 2 * CHUNK)).astype(np.float32).view(np.complex64)


def test_a_full_queue_says_what_it_dropped_and_claims_no_coverage_there(receiver, hops):
    outbox, said, batches = Outbox(receiver, capacity=20), [], []

    def drain():
        batches.extend(decode(Batch, payload) for payload in outbox.payloads())
        outbox.acknowledge(Ack(version=1, boot=outbox.boot, sequence=batches[-1].sequence))

    def records():
        for second in range(5):
            if second == 4:
                drain()
            yield from [*hops(1)[:9], Coverage(second, second + 1, receiver.band_hz)]

    report(records(), outbox, is_live=True, say=said.append)
    drain()
    assert "dropping decisions from 2.0 s" in said[0] and said[1] == "dropped 18 decisions, from 2.0 to 4.0 s"
    assert [r.from_s for batch in batches for r in batch.records if isinstance(r, Coverage)] == [0, 1, 4]
    assert (batches[-1].dropped, outbox.produced, outbox.delivered) == (18, 45, 27)


def test_an_acknowledgement_for_an_earlier_run_frees_nothing(receiver, hops):
    outbox = Outbox(receiver)
    outbox.put(hops(0.2))
    outbox.payloads()
    outbox.acknowledge(Ack(version=1, boot="0" * 32, sequence=1))
    assert (outbox.oldest, outbox.delivered) == (1, 0)


def test_a_node_that_falls_behind_says_so_and_keeps_its_times_true():
    flooded, emptied = threading.Event(), threading.Event()

    def chunks():
        yield from noise(10)
        flooded.set()
        emptied.wait()
        yield from noise(2)

    rate_hz, said = 1e6, []
    backlog = Backlog(recording := stream(chunks(), rate_hz), capacity=3 * CHUNK)
    flooded.wait()
    taken = backlog.chunks

    def chunks_then_more(*span):
        for number, chunk in enumerate(taken(*span)):
            if number == 3:
                emptied.set()
            yield chunk

    backlog.chunks = chunks_then_more
    model = SimpleNamespace(classify=lambda excerpts: [("UNKNOWN", 0.1)] * len(excerpts))
    records = watch_live(replace(recording, source=backlog), lambda: True, backlog, model, said.append)
    covered = [(record.from_s, record.to_s) for record in records if isinstance(record, Coverage)]
    assert np.multiply(covered, rate_hz / CHUNK) == pytest.approx(np.array([[0, 4], [10, 12]]))
    assert len(said) == 1 and said[0].startswith("cannot keep up")


def test_a_file_on_stdin_waits_and_its_error_comes_last():
    def chunks():
        yield from noise(30)
        raise UserError("damaged")

    backlog, count = Backlog(stream(chunks(), rate_hz=100), capacity=3 * CHUNK), 0
    with pytest.raises(UserError, match="damaged"):
        for chunk in backlog.chunks(0, None, CHUNK):
            count += len(chunk)
    assert count == 30 * CHUNK
