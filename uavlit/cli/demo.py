"""`uavlit demo`: a broker, a centre and simulated nodes on this machine."""

import argparse
import signal
import tempfile
import time
from pathlib import Path

from uavlit.cli import options
from uavlit.cli.messages import say
from uavlit.cli.signals import handling, hangups
from uavlit.errors import UserError

MOST_NODES, MOST_SECONDS = 16, 3600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--nodes", type=int, default=4, help="default: 4")
    add("--seconds", type=int, default=12, help="of simulated air (default: 12)")
    add(
        "--output",
        type=Path,
        metavar="FOLDER",
        help="a new folder for the centre's results (default: keep none)",
    )
    add("--seed", type=int, default=0, help="default: 0")
    options.add_model(parser)


def run(arguments: argparse.Namespace) -> None:
    from uavlit.monitor.network.mosquitto import LocalBroker

    if not (1 <= arguments.nodes <= MOST_NODES and 1 <= arguments.seconds <= MOST_SECONDS):
        raise UserError(f"--nodes must be from 1 to {MOST_NODES}, and --seconds from 1 to {MOST_SECONDS}")
    if arguments.output and arguments.output.exists() and any(arguments.output.iterdir()):
        raise UserError(f"{arguments.output} is not empty; simulated decisions need a folder of their own")
    names = [f"node-{number}" for number in range(1, arguments.nodes + 1)]
    with (
        handling(signal.default_int_handler, signal.SIGTERM, *hangups()),  # or the broker would be left running
        tempfile.TemporaryDirectory(prefix="uavlit-") as scratch,
        LocalBroker(Path(scratch), names) as local,
    ):
        from uavlit.cli.network.board import show
        from uavlit.monitor.finding.models import scanning_models
        from uavlit.monitor.network.center import Center
        from uavlit.monitor.network.journal import open_journal
        from uavlit.monitor.network.messages import CENTER
        from uavlit.monitor.network.simulated import simulated_nodes

        model, logins = scanning_models(arguments.model), {name: local.login(name) for name in names}
        with open_journal(arguments.output or Path(scratch) / "center") as journal:
            center = Center(journal, time.time())
            with simulated_nodes(logins, arguments.seconds, arguments.seed, model, say) as have_ended:
                show(center, local.login(CENTER), lambda is_fused: have_ended() and is_fused)
