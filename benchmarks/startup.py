"""How soon commands answer, beside a Python that does nothing."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.timing import Row, seconds


def measure() -> Iterator[Row]:
    for command in ("--help", "scan --help", "train --help"):
        ours, bare = seconds(partial(_python, "-m", "uavlit", *command.split()), partial(_python, "-c", "pass"))
        yield Row(f"`uavlit {command}`", 1 / ours, "runs/s", "`python -c pass`", 1 / bare)


def _python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
