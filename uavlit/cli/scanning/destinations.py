"""The files that a scan writes. None of them may replace something that it reads, or any recording."""

import argparse
import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from uavlit.errors import UserError
from uavlit.monitor.outputs.base import Output
from uavlit.recordings.raw import find_sidecar

_OWN_SUFFIXES = (".csv", ".html", ".htm")
_OWN_STARTS = (b"start_s,", b"<!doctype html")


def check_destinations(arguments: argparse.Namespace) -> None:
    """Refuse, before any work, what is sure to fail or to lose something."""
    if arguments.files.count("-") > 1:
        raise UserError("stdin can be read only once, so give - only once")
    inputs = [Path("/dev/stdin" if name == "-" else name) for name in arguments.files]
    refuse_overwriting(arguments, [*inputs, *map(find_sidecar, inputs), *map(Path, arguments.model), arguments.links])
    for flag, path in _single_files(arguments).items():
        if path.is_dir():
            raise UserError(f"{flag} {path}: this is a folder; give a file's name")
        if path.is_file() and not _is_replaceable(path):  # as after --csv *.cu8
            raise UserError(f"{flag} {path} would overwrite a recording, or a file of another kind; give another name")
    if arguments.sigmf and _is_sigmf_folder(arguments) and Path(arguments.sigmf).is_file():
        raise UserError(f"--sigmf {arguments.sigmf} is a file; give one input, or a folder for several")
    given = [Path(path).resolve() for path in (arguments.csv, arguments.report, arguments.sigmf) if path]
    if len(set(given)) < len(given):
        raise UserError("--csv, --report and --sigmf need different paths")
    for path in given:
        if path.name == "-":
            raise UserError("--csv, --report and --sigmf write files; --json is the one for a pipe")
        if not path.parent.is_dir():
            raise UserError(f"there is no folder {path.parent} to write {path.name} in")


def refuse_overwriting(arguments: argparse.Namespace, inputs: Iterable[Path | None]) -> None:
    existing = [path for path in inputs if path and path.is_file()]
    for flag, path in _single_files(arguments).items():
        if path.is_file() and any(map(path.samefile, existing)):
            raise UserError(f"{flag} {path} would overwrite an input; give another name")


def open_destinations(arguments: argparse.Namespace, stack: ExitStack) -> list[Output]:
    """Each is imported only if it is asked for, as their libraries are slow to load."""
    outputs = []
    if arguments.sigmf:
        from uavlit.monitor.outputs.annotated import sigmf_output

        outputs.append(sigmf_output(Path(arguments.sigmf), _is_sigmf_folder(arguments)))
    if arguments.report:
        from uavlit.monitor.outputs.page import page_output

        outputs.append(page_output(arguments.report, recordings=len(arguments.files)))
    if arguments.csv:
        from uavlit.monitor.outputs.spreadsheet import csv_output

        outputs.append(csv_output(arguments.csv))
    return [stack.enter_context(output) for output in outputs]


def _is_replaceable(path: Path) -> bool:
    """Recordings go by any name, so only a table, a page or an empty file may be replaced."""
    if path.suffix.lower() in _OWN_SUFFIXES or not path.stat().st_size:
        return True
    with path.open("rb") as file:
        return file.read(16).lower().startswith(_OWN_STARTS)


def _is_sigmf_folder(arguments: argparse.Namespace) -> bool:
    return len(arguments.files) > 1 or arguments.sigmf.endswith(("/", os.sep)) or Path(arguments.sigmf).is_dir()


def _single_files(arguments: argparse.Namespace) -> dict[str, Path]:
    return {flag: path for flag, path in (("--csv", arguments.csv), ("--report", arguments.report)) if path}
