"""`uavlit fuse`: merge the JSON Lines of several receivers."""

import argparse
from pathlib import Path

from uavlit.cli.network import flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="what `uavlit scan --json` wrote, or a centre's folder")
    add("--json", action="store_true", help="print JSON Lines, not a table")
    add("--same-start", action="store_true", help="take the recordings to have started together, whatever they say")
    flags.add_fusion(parser, clock_s=0.02)


def run(arguments: argparse.Namespace) -> None:
    from uavlit.cli.messages import say
    from uavlit.cli.scanning.listing import Table
    from uavlit.monitor.links.grouping import find_links
    from uavlit.monitor.network.files import fuse_files
    from uavlit.monitor.network.fusing import Fuser
    from uavlit.monitor.records import Record, to_json

    find_links([], arguments.links)  # a faulty table is refused before any work
    fuser = Fuser(flags.tolerances(arguments))
    receiver, emissions, covered = fuse_files(arguments.files, fuser, arguments.same_start)
    links = find_links(emissions, arguments.links)
    for node, (clock_s, tuning_hz) in sorted(fuser.offsets.items()):
        say(f"{node}: clock {clock_s * 1e3:+.3f} ms, tuning {tuning_hz / 1e3:+.1f} kHz")
    if arguments.json:
        records: list[Record] = [receiver, *emissions, *covered, *links]
        for record in records:
            print(to_json(record))
    else:
        table = Table()
        table.grouped(emissions, links)
        table.end([], is_whole=True)
