"""The two members of a SigMF archive, read where they lie: nothing is unpacked to disk."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from uavlit.errors import UserError
from uavlit.recordings.metadata import META_SUFFIX

MAX_MEMBERS = 10_000
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, MemoryError, UnicodeError)


def list_members(path: Path) -> dict[str, int]:
    """The size of each file in the archive."""
    with _opened(path) as archive:
        if isinstance(archive, zipfile.ZipFile):
            members = [(each.filename, each.file_size, each.filename[-1:] != "/") for each in archive.infolist()]
        else:
            members = [(member.name, member.size, member.isfile()) for member in islice(archive, MAX_MEMBERS + 1)]
    if len(members) > MAX_MEMBERS:
        raise UserError(f"{path}: a SigMF archive may have at most {MAX_MEMBERS:,} members")
    # tar on macOS adds a ._ twin of each file.
    return {name: size for name, size, is_file in members if is_file and not PurePosixPath(name).name.startswith("._")}


def metadata_member(path: Path, members: dict[str, int]) -> str:
    names = [name for name in members if name.endswith(META_SUFFIX)]
    if not names:
        raise UserError(f"{path}: the archive is truncated, or is not SigMF: it holds no {META_SUFFIX} file")
    if len(names) > 1:
        raise UserError(
            f"{path}: the archive holds {len(names)} recordings; unpack it and give their {META_SUFFIX} files"
        )
    return names[0]


@contextmanager
def open_member(path: Path, member: str) -> Iterator[Any]:
    with _opened(path) as archive:
        yield archive.open(member) if isinstance(archive, zipfile.ZipFile) else archive.extractfile(member)


@contextmanager
def _opened(path: Path) -> Iterator[tarfile.TarFile | zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) if path.suffix.lower() == ".zip" else tarfile.open(path) as archive:
            yield archive
    except RuntimeError:
        raise UserError(f"{path}: the archive is encrypted, damaged or packed in an unknown way; unpack it") from None
    except _DAMAGE as error:
        cause = str(error).splitlines()[0].rstrip(":") if str(error) else "it ends early"
        raise UserError(f"{path}: the archive is truncated or damaged ({cause})") from None
