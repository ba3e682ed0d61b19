"""Writing files so that a failure loses nothing."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path to write to, which replaces `path` only once the block has ended well."""
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # a pipe or a device is written to, never replaced
        return
    target = Path(path).resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex[:12]}{target.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(scratch)):
            error.filename = str(path)
        raise
    finally:
        if scratch.exists():
            scratch.unlink()


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Replace `path` with `text`, in UTF-8, or leave it as it was."""
    with atomic_write(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
