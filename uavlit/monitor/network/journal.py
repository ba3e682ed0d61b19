"""The centre's folder: every batch in `journal.sqlite`, and what was fused from them in `fused.jsonl`."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from uavlit.errors import UserError
from uavlit.monitor.network.messages import Batch, decode
from uavlit.monitor.outputs.base import naming_errors
from uavlit.monitor.records import Receiver, Record, to_json

JOURNAL, FUSED = "journal.sqlite", "fused.jsonl"
FORMAT = 1
SCHEMA = f"""
PRAGMA user_version = {FORMAT};
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
CREATE TABLE IF NOT EXISTS batches
    (node TEXT, boot TEXT, sequence INT, decisions INT, from_s REAL, to_s REAL, message BLOB);
CREATE INDEX IF NOT EXISTS by_time ON batches (to_s, from_s);
CREATE TABLE IF NOT EXISTS boots (node TEXT, boot TEXT, sequence INT, PRIMARY KEY (node, boot));
CREATE TABLE IF NOT EXISTS state (id INT PRIMARY KEY, json TEXT);
"""


class Journal:
    """Nothing counts as stored until `commit`, which covers both files."""

    def __init__(self, database: sqlite3.Connection, fused: Path) -> None:
        self._database, self._fused = database, fused
        row = database.execute("SELECT json FROM state").fetchone()
        self.state: dict[str, Any] = json.loads(row[0]) if row else {}
        self._unwritten: list[str] = []
        self._opening = ""
        # What a kill left past the last commit is fused again.
        with fused.open("ab") as file:
            self._length = file.truncate(min(self.state.get("fused_bytes", file.tell()), file.tell()))
        self.commit(self.state)

    def last_sequence(self, node: str, boot: str) -> int:
        row = self._database.execute("SELECT sequence FROM boots WHERE node = ? AND boot = ?", (node, boot)).fetchone()
        return row[0] if row else 0

    def add(self, node: str, batch: Batch, payload: bytes, decisions: int, span_s: tuple[float, float]) -> None:
        row = (node, batch.boot, batch.sequence, decisions, *span_s, zlib.compress(payload, 1))
        self._database.execute("INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        self._database.execute("REPLACE INTO boots VALUES (?, ?, ?)", row[:3])

    def batches(self, from_s: float, to_s: float) -> Iterator[tuple[str, Batch]]:
        query = "SELECT node, message FROM batches WHERE to_s >= ? AND from_s <= ?"
        return _decoded(self._database.execute(query, (from_s, to_s)))

    def next_time_s(self, after_s: float) -> float | None:
        """The first moment from `after_s` on that a batch speaks of."""
        first_s = self._database.execute("SELECT min(from_s) FROM batches WHERE to_s >= ?", (after_s,)).fetchone()[0]
        return None if first_s is None else max(first_s, after_s)

    def append(self, receiver: Receiver, records: Sequence[Record]) -> None:
        """`receiver` opens the file if that is empty at the commit, as it is after the old one was moved away."""
        self._opening = to_json(receiver)
        self._unwritten += map(to_json, records)

    def commit(self, state: dict[str, Any]) -> None:
        if self._unwritten:
            with naming_errors(self._fused), self._fused.open("ab") as file:
                lines = self._unwritten if file.tell() else [self._opening, *self._unwritten]
                file.write("".join(f"{line}\n" for line in lines).encode())
                file.flush()
                os.fsync(file.fileno())
                self._length, self._unwritten = file.tell(), []
        self._database.execute(
            "REPLACE INTO state VALUES (0, ?)", (json.dumps({**state, "fused_bytes": self._length}),)
        )
        self._database.commit()


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    """Take the folder for one centre, and carry on from its last commit."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / JOURNAL).exists() and (folder / FUSED).exists():
        raise UserError(f"{folder / FUSED} is there without its {JOURNAL}; move it, or choose another --output")
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / ".lock", timeout=0))
        except Timeout:
            raise UserError(f"another centre is writing to {folder}") from None
        database = stack.enter_context(_database(folder / JOURNAL))
        database.executescript(SCHEMA)
        yield Journal(database, folder / FUSED)
        database.rollback()
        with suppress(sqlite3.OperationalError):  # someone is reading it
            database.execute("PRAGMA journal_mode = DELETE")  # one file, which can be read from a read-only folder


def stored_batches(folder: Path) -> Iterator[tuple[str, Batch]]:
    """Every batch in a centre's folder with its node, in order of arrival. The centre may be running."""
    if not (folder / JOURNAL).is_file():
        raise UserError(f"{folder} is a folder, but not one that `uavlit center` wrote")
    with _database(folder / JOURNAL) as database:
        yield from _decoded(database.execute("SELECT node, message FROM batches"))


@contextmanager
def _database(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path)) as database:
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                raise UserError(f"{path} has format {version}, and this uavlit reads {FORMAT}")
            yield database
    except (sqlite3.Error, zlib.error) as error:
        raise UserError(f"{path}: {error}") from None


def _decoded(rows: sqlite3.Cursor) -> Iterator[tuple[str, Batch]]:
    return ((node, decode(Batch, zlib.decompress(message))) for node, message in rows)
