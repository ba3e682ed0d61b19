"""`uavlit center`: fuse the decisions of live nodes."""

import argparse
import time
from pathlib import Path

from uavlit.cli.network import flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    folder = "for journal.sqlite and fused.jsonl; a centre carries on with what is there (default: logs/center)"
    add("--output", type=Path, default=Path("logs/center"), metavar="FOLDER", help=folder)
    wait = "how long fusion waits for a node that is silent or behind (default: 10)"
    add("--wait", type=flags.seconds, default=10.0, metavar="SECONDS", help=wait)
    add("--until-ended", type=int, metavar="NODES", help="stop once this many nodes have ended, and all is fused")
    flags.add_fusion(parser, clock_s=0.1)
    flags.add_broker(parser)


def run(arguments: argparse.Namespace) -> None:
    from uavlit.cli.network.board import show
    from uavlit.monitor.network.center import Center
    from uavlit.monitor.network.journal import open_journal
    from uavlit.signals.link_table import known_links

    broker = flags.broker(arguments)
    known_links(arguments.links)  # a faulty table is refused before any work
    with open_journal(arguments.output) as journal:
        center = Center(journal, time.time(), flags.tolerances(arguments), arguments.wait, arguments.links)
        awaited = arguments.until_ended
        show(center, broker, lambda is_fused: awaited is not None and is_fused and center.ended >= awaited)
