"""The `uavlit` command.

Each command is the module of its name here. It has `add_arguments(parser)` and `run(arguments)`, which may return an
exit status, and it imports what is heavy inside `run`. The Hydra programs parse their own arguments.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from uavlit.cli.messages import discard_stdout, plain_warnings, replace_closed_streams, say
from uavlit.cli.terminal import surviving_hangup
from uavlit.errors import UserError

COMMANDS = {
    "scan": "list the emissions and links in recordings",
    "snr": "estimate the SNR of a recording",
    "simulate": "write simulated recordings as annotated SigMF",
    "fuse": "merge the JSON Lines of several receivers",
    "node": "scan a stream and publish its decisions",
    "center": "fuse the decisions of live nodes",
    "demo": "run a broker, a centre and simulated nodes on this machine",
    "train": "train a model, or sweep over many",
    "evaluate": "run the studies of a trained model",
    "reproduce": "regenerate the tables and figures of the multi-signal paper",
    "export": "write a detector as ONNX",
    "dataset": "write simulated spectra with the paper's text labels",
}
HYDRA_PROGRAMS = ("train", "evaluate")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. A user's mistake becomes one line on stderr."""
    replace_closed_streams()
    with surviving_hangup():
        return _status(list(sys.argv[1:] if argv is None else argv))


def _status(argv: list[str]) -> int:
    try:
        with plain_warnings():
            status = _dispatch(argv)
        sys.stdout.flush()
    except BrokenPipeError:
        discard_stdout()
        return 141
    except (UserError, OSError) as error:
        say(error)
        return 1
    except KeyboardInterrupt:
        say("interrupted")
        return 130
    return status or 0


def _dispatch(argv: list[str]) -> int | None:
    parser = argparse.ArgumentParser(prog="uavlit", description="Monitor the radio spectrum around UAVs.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {name: commands.add_parser(name, help=job, description=job) for name, job in COMMANDS.items()}
    name = parser.parse_args(argv[:1]).command if not argv or argv[0] not in COMMANDS else argv[0]
    if name in HYDRA_PROGRAMS:
        return import_module("uavlit.experiments.launch").launch(name, argv[1:])
    command = import_module(f"uavlit.cli.{name}")
    command.add_arguments(parsers[name])
    return command.run(parsers[name].parse_intermixed_args(argv[1:]))
