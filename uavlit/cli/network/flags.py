"""The flags for a broker and for fusion."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from uavlit.cli import options
from uavlit.errors import UserError

if TYPE_CHECKING:
    from uavlit.monitor.network.alignment import Tolerances
    from uavlit.monitor.network.broker import Broker

MAX_PASSWORD_CHARACTERS = 4096


def seconds(text: str, most: float = 1e6) -> float:
    """For `type=`."""
    if not 0 <= (value := float(text)) <= most:
        raise argparse.ArgumentTypeError(f"must be from 0 to {most:,.0f} seconds")
    return value


def offset(text: str) -> float:
    return seconds(text, most=2)


def tuning(text: str) -> object:
    if text.lstrip().startswith("-"):
        raise argparse.ArgumentTypeError("must not be negative")
    return options.frequency(text)


def add_broker(parser: argparse.ArgumentParser) -> None:
    about = "Another machine's needs TLS, and --cert-file or a password from UAVLIT_MQTT_PASSWORD or --password-file."
    add = parser.add_argument_group("broker", about).add_argument
    add("--broker", default="127.0.0.1", metavar="HOST[:PORT]", help="default: 127.0.0.1; port 1883, or 8883 with TLS")
    add("--topic-prefix", default="uavlit", metavar="TOPIC", help="the same for nodes and centre (default: uavlit)")
    add("--user", metavar="NAME", help="to log in as (default: the node's name, or center)")
    add("--ca-file", type=Path, metavar="PATH", help="use TLS, and trust this certificate (default: the system's)")
    add("--cert-file", type=Path, metavar="PATH", help="use TLS, and show this client certificate, in PEM")
    add("--key-file", type=Path, metavar="PATH", help="its private key (default: in --cert-file)")
    add("--password-file", type=Path, metavar="PATH", help="a file whose first line is the password")
    add("--no-tls", action="store_true", help="send everything in the clear, the password too")
    add("--no-password", action="store_true", help="connect without a password")


def broker(arguments: argparse.Namespace) -> "Broker":
    from uavlit.monitor.network.broker import PASSWORD_VARIABLE, Broker

    password = os.environ.get(PASSWORD_VARIABLE)
    if arguments.password_file:
        try:
            with arguments.password_file.open(encoding="utf-8-sig") as file:
                password = file.readline(MAX_PASSWORD_CHARACTERS).rstrip("\n")
        except (OSError, UnicodeError):  # the path is left out, in case it is the password itself
            raise UserError("--password-file must name a readable text file") from None
    return Broker.at(
        arguments.broker,
        password,
        arguments.ca_file,
        arguments.no_tls,
        arguments.no_password,
        user=arguments.user,
        prefix=arguments.topic_prefix,
        cert_file=arguments.cert_file,
        key_file=arguments.key_file,
    )


def add_fusion(parser: argparse.ArgumentParser, clock_s: float) -> None:
    add = parser.add_argument
    clocks = f"how far two receivers' clocks may differ (default: {clock_s:g})"
    add("--clock-tolerance", type=offset, default=clock_s, metavar="SECONDS", help=clocks)
    tunings = "how far their tuning may differ (default: 50 ppm, and at least 20k)"
    add("--frequency-tolerance", type=tuning, metavar="HZ", help=tunings)
    add("--links", type=Path, metavar="PATH", help="a TOML table of links to know, beside the usual")


def tolerances(arguments: argparse.Namespace) -> "Tolerances":
    from uavlit.monitor.network.alignment import Tolerances

    return Tolerances(arguments.clock_tolerance, arguments.frequency_tolerance)
