"""`uavlit node`: scan a stream and publish its decisions."""

import argparse
import socket
from dataclasses import replace
from datetime import UTC, datetime

from uavlit.cli import options
from uavlit.cli.messages import say
from uavlit.cli.network import flags
from uavlit.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="- for raw samples on stdin, a named pipe, or a recording")
    add("--name", default=socket.gethostname(), help="how the centre lists it (default: the host's name)")
    options.add_recording_flags(parser)
    options.add_model(parser)
    start = "of the first sample, in ISO 8601 (default: from the file, or else when it arrives)"
    add("--start-utc", type=options.utc, metavar="TIME", help=start)
    linger = "how long to wait at the end for a centre that does not answer (default: 30)"
    add("--linger", type=flags.seconds, default=30.0, metavar="SECONDS", help=linger)
    flags.add_broker(parser)


def run(arguments: argparse.Namespace) -> int:
    from uavlit.cli.scanning.interrupts import Interruptible
    from uavlit.monitor.finding.models import scanning_models
    from uavlit.monitor.network.backlog import Backlog
    from uavlit.monitor.network.messages import checked_name
    from uavlit.monitor.network.node import report, watch_live
    from uavlit.monitor.network.outbox import Outbox
    from uavlit.monitor.network.publishing import publishing
    from uavlit.monitor.scanning import receiver_of, watch
    from uavlit.recordings.opening import open_recording

    name, broker = checked_name(arguments.name), flags.broker(arguments)
    recording = open_recording(
        arguments.file, arguments.sample_rate, arguments.center_frequency, arguments.datatype, arguments.channel
    )
    if recording.center_hz is None:
        raise UserError(f"{recording.name}: a node must know where it is tuned; give --center-frequency")
    backlog = Backlog(recording) if recording.sample_count is None else None
    start = arguments.start_utc or recording.start_utc or (backlog.start_utc() if backlog else datetime.now(UTC))
    outbox = Outbox(replace(receiver_of(recording, name), start_utc=start))
    try:
        with (
            publishing(outbox, name, broker, say, arguments.linger),
            Interruptible(replace(recording, source=backlog or recording.source)) as stream,
        ):
            model = scanning_models(arguments.model)
            say(f"{name} is publishing to {broker}")
            if backlog:
                records = watch_live(stream.recording, lambda: not stream.was_interrupted, backlog, model, say)
            else:
                records = watch(stream.recording, model)
            report(records, outbox, backlog is not None and not backlog.is_file, say)
    finally:
        if outbox.produced or outbox.is_done:
            say(outbox.summary())
    return 130 if stream.was_interrupted else int(not outbox.is_whole)
