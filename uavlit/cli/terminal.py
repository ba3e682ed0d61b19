"""Output whose reader may leave without harm to the command."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast


@contextmanager
def surviving_hangup() -> Iterator[None]:
    """Writes to a closed terminal fail, often before SIGHUP comes, and would abort the files that are being written.

    A pipe on stdout is left as it is: its reader wants the results, and a command may stop when that has gone.
    """
    stdout = cast(TextIO, _Expendable(sys.stdout)) if sys.stdout.isatty() else sys.stdout
    with redirect_stdout(stdout), redirect_stderr(cast(TextIO, _Expendable(sys.stderr))):
        yield


class _Expendable:
    """A text stream that turns into /dev/null when its terminal or pipe closes."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._discarding():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._discarding():
            self._stream.flush()

    @contextmanager
    def _discarding(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.EIO, errno.EPIPE):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
