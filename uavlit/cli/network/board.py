"""A centre's nodes and links in the terminal."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from uavlit.cli.messages import printable, say
from uavlit.cli.signals import handling, hangups
from uavlit.monitor.network.broker import Broker
from uavlit.monitor.network.center import Center
from uavlit.monitor.network.notices import clock_fault
from uavlit.monitor.network.roster import Node
from uavlit.monitor.network.serving import serve
from uavlit.results import Link

LOG_EVERY_S = 10.0


def show(center: Center, broker: Broker, is_over: Callable[[bool], bool]) -> None:
    """Serve until a signal or `is_over(all is fused)`. Without a terminal, print the board now and then."""
    console, logged_at = Console(markup=False, emoji=False, highlight=False), time.monotonic()
    stop = threading.Event()
    if not console.is_terminal:
        console.width = 120
    with closing(serve(center, broker, say)) as rounds:
        next(rounds)
        with (
            handling(lambda *_: stop.set(), signal.SIGINT, signal.SIGTERM, *hangups()),  # they wait for the round
            Live(console=console, auto_refresh=False, transient=True) as live,
        ):
            say(f"the centre is listening at {broker}, as {center.id}")
            for is_fused in rounds:
                if stop.is_set() or is_over(is_fused):
                    break
                if console.is_terminal:
                    live.update(board(center), refresh=True)
                elif time.monotonic() - logged_at > LOG_EVERY_S:
                    console.print(board(center))
                    logged_at = time.monotonic()
            center.find_links()
            center.commit()
    console.print(board(center))


def board(center: Center) -> Group:
    counts, decisions = center.counts, sum(node.decisions for node in center.nodes.values())
    totals = f"{decisions:,} decisions, {counts['fused']:,} fused emissions, {counts['malformed']:,} malformed messages"
    totals += f" (the last {printable(center.last_fault)})" if center.last_fault else ""
    totals += f", {counts['overflowed']:,} left for the nodes to send again" if counts["overflowed"] else ""
    links = _table("link", "UAV", "confidence", "packets", "period (ms)", "hop (ms)", "channels", "SNR dB")
    for link in center.links:
        links.add_row(*_link_cells(link), style="bold" if link.is_uav else None)
    nodes = _table("node", "state", "band (MHz)", "decisions", "late", "dropped", "clock (ms)", "tuning (kHz)")
    for name, node in sorted(center.nodes.items()):
        nodes.add_row(name, *_node_cells(node, center.zero, center.fuser.offsets.get(name)))
    notes = [Text(f"{name}: {note}") for name, node in sorted(center.nodes.items()) for note in _notes(node)]
    return Group(Text(totals), "", links, "", nodes, *notes)


def _table(*titles: str) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for number, title in enumerate(titles):
        table.add_column(title, justify="right" if number > 1 else "left", no_wrap=True)
    return table


def _link_cells(link: Link) -> list[str]:
    periods = [f"{period_s * 1e3:.3f}" if period_s else "-" for period_s in (link.packet_period_s, link.hop_period_s)]
    naming = [link.name, "yes" if link.is_uav else "no", f"{link.confidence:.2f}"]
    return [*naming, f"{len(link.emissions):,}", *periods, str(len(link.channels_hz)), f"{link.snr_db:.1f}"]


def _node_cells(node: Node, zero: float, offset: tuple[float, float] | None) -> list[str]:
    offsets = [f"{offset[0] * 1e3:+.2f}", f"{offset[1] / 1e3:+.1f}"] if offset else ["-", "-"]
    band = "-".join(f"{edge_hz / 1e6:.1f}" for edge_hz in node.band_hz)
    return [_state(node, zero), band, f"{node.decisions:,}", f"{node.late:,}", f"{node.dropped:,}", *offsets]


def _state(node: Node, zero: float) -> str:
    silent_s, ahead_s = time.time() - node.heard_at, zero + node.settled_s - time.time()
    state = "ended" if node.has_ended else f"silent {silent_s:,.0f} s" if silent_s > LOG_EVERY_S else ""
    if ahead_s > LOG_EVERY_S:  # its decisions wait for that time
        return f"{state}, {ahead_s:,.0f} s ahead".removeprefix(", ")
    if not state and node.boot and ahead_s < -LOG_EVERY_S:
        return f"{-ahead_s:,.0f} s behind"
    return state or ("late" if node.late_s else "wrong clock" if clock_fault(node.clock_s) else "live")


def _notes(node: Node) -> Iterator[str]:
    if fault := clock_fault(node.clock_s):
        yield f"its clock is {fault}"
    if node.late_s:
        yield f"its decisions are {node.late_s:,.1f} s behind the fusion, and are left out of it"
    if node.missed:
        yield f"{node.missed:,} of its decisions went to another centre only"
