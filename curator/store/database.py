"""The index's SQLite file. It is only a cache: when damaged or outdated, it is made anew."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from curator.model.errors import Refused

_SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, signature INT, digest INT
);
CREATE TABLE sidecars (path TEXT PRIMARY KEY, remarks BLOB);
CREATE TABLE answers (
    parent TEXT, folder TEXT, question TEXT, answer TEXT, PRIMARY KEY (parent, folder, question)
) WITHOUT ROWID;
CREATE TABLE notes (
    id INTEGER PRIMARY KEY, state TEXT, path TEXT, home TEXT, scope TEXT, standing INT,
    name TEXT, declared_id TEXT, topic TEXT, format TEXT, type TEXT, title TEXT, created REAL,
    confidence REAL, decays_from REAL, due_at REAL, stale_at REAL, reviewed REAL,
    wakes_at REAL, raises INT
);
CREATE INDEX notes_by_id ON notes (declared_id) WHERE declared_id IS NOT NULL;
CREATE INDEX notes_by_topic ON notes (topic) WHERE topic IS NOT NULL;
CREATE INDEX notes_by_waking ON notes (wakes_at) WHERE wakes_at IS NOT NULL;
CREATE TABLE facts (id INTEGER PRIMARY KEY, note BLOB);
CREATE TABLE names (key TEXT, note INT, rank INT, PRIMARY KEY (key, note, rank)) WITHOUT ROWID;
CREATE TABLE labels (
    kind TEXT, value TEXT, note INT, PRIMARY KEY (kind, value, note)
) WITHOUT ROWID;
CREATE TABLE links (
    src INT, position INT, dst INT, key TEXT, target TEXT, relation TEXT, layer TEXT, ambiguous INT,
    PRIMARY KEY (src, position)
) WITHOUT ROWID;
CREATE INDEX links_by_dst ON links (dst, relation, layer);
CREATE INDEX links_by_key ON links (key);
CREATE VIRTUAL TABLE texts USING fts5 (
    title, labels, stated, body, passage UNINDEXED, tokenize = 'unicode61 remove_diacritics 2'
);
INSERT INTO texts (texts, rank) VALUES ('hashsize', 16000000), ('automerge', 8);
CREATE TABLE title_words (word TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE items (
    id TEXT PRIMARY KEY, queue TEXT, hidden INT, snoozed_until REAL, place TEXT, item BLOB
);
CREATE INDEX items_in_order ON items (queue, place, hidden, snoozed_until);
CREATE TABLE item_notes (path TEXT, item TEXT, PRIMARY KEY (path, item)) WITHOUT ROWID;
CREATE TABLE findings (first TEXT, second TEXT, finding BLOB, PRIMARY KEY (first, second));
CREATE INDEX findings_by_second ON findings (second);
-- Work still to do, kept here so that it survives an interruption.
CREATE TABLE unlinked (turn INTEGER PRIMARY KEY AUTOINCREMENT, id INT UNIQUE);
CREATE TABLE unsettled (turn INTEGER PRIMARY KEY AUTOINCREMENT, id INT UNIQUE);
CREATE TABLE unchecked (turn INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE);
"""
EACH = "(SELECT value FROM json_each(?))"  # a list parameter; pass it through `each`
IDS = f"(SELECT id FROM files WHERE path IN {EACH})"  # of a list of paths
# What reading a damaged file may raise.
FAULTS = (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError)
_CACHE_KB, _BULK_CACHE_KB = 4000, 64_000
_IN_USE_SECONDS = 600
_ENVIRONMENT_FAULTS = ("BUSY", "LOCKED", "FULL", "READONLY", "CANTOPEN", "IOERR", "PERM", "NOMEM")


def each(values: Iterable[object]) -> str:
    return msgspec.json.encode(list(values)).decode()


def one_of(words: Iterable[str]) -> str:
    """An SQL list of curator's own constants. Never for a user's text."""
    return "(" + ", ".join(f"'{word}'" for word in sorted(words)) + ")"


def is_damage(error: Exception) -> bool:
    """Whether making the cache anew would help."""
    name = getattr(error, "sqlite_errorname", "")
    cut_short = name == "SQLITE_IOERR_SHORT_READ"
    return cut_short or not any(fault in name for fault in _ENVIRONMENT_FAULTS)


class Database:
    def __init__(self, folder: Path, edition: str) -> None:
        """`edition` stands for all that the content depends on; each has a file of its own."""
        self.folder = folder
        self.edition = edition
        self._file = folder / f"index-{edition}.sqlite"
        self._local = threading.local()

    def __reduce__(self) -> tuple[object, ...]:
        """A helper process opens a connection of its own."""
        return Database, (self.folder, self.edition)

    @property
    def connection(self) -> sqlite3.Connection:
        if (connection := getattr(self._local, "connection", None)) is None:
            connection = self._local.connection = self._connect()
        return connection

    def _connect(self) -> sqlite3.Connection:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the notes' text
            if not self._file.exists():
                self._create()
        except OSError as error:
            raise Refused(
                f"the cache folder {self.folder} cannot be written: {error.strerror}"
            ) from None
        self._local.inode = self._inode()
        address = f"{self._file.absolute().as_uri()}?mode=rw"
        connection = sqlite3.connect(address, uri=True, timeout=60, isolation_level=None)
        connection.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 8000;"
            f"PRAGMA cache_size = -{_CACHE_KB}"
        )
        return connection

    def _create(self) -> None:
        """Make the file aside, so that nobody opens it half made."""
        from filelock import FileLock

        with FileLock(self.folder / "creating.lock"):
            if self._file.exists():
                return
            # What an earlier file of this name left behind would be taken for the new one's.
            self._delete(lambda file: file.name.startswith(self._file.name))
            self._delete(self._is_abandoned)
            draft = self._file.with_suffix(".sqlite-new")
            with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
                connection.executescript(
                    f"PRAGMA page_size = 8192; PRAGMA synchronous = OFF; BEGIN; {_SCHEMA} "
                    "COMMIT; PRAGMA journal_mode = WAL"
                )
            draft.replace(self._file)

    def _is_abandoned(self, file: Path) -> bool:
        """Whether it is another edition's, and no curator of that edition is at work."""
        if self.edition in file.name or "nli" in file.name:
            return False
        parts = self.folder.glob(f"*-{file.stem.split('-')[1]}*") if "-" in file.stem else [file]
        return all(time.time() - part.stat().st_mtime > _IN_USE_SECONDS for part in parts)

    def _inode(self) -> int | None:
        try:
            return os.stat(self._file).st_ino
        except OSError:
            return None

    def reopen_if_replaced(self) -> bool:
        """Follow another process that has made the cache anew, or a person who deleted it."""
        replaced = (
            getattr(self._local, "connection", None) is not None
            and self._local.inode != self._inode()
        )
        if replaced:
            self.close()
        return replaced

    def close(self) -> None:
        if connection := self._local.__dict__.pop("connection", None):
            connection.close()

    def discard(self) -> None:
        self.close()
        self._delete(lambda file: self.edition in file.name or "nli" in file.name)

    def _delete(self, chosen: Callable[[Path], bool]) -> None:
        for file in sorted(self.folder.glob("*.sqlite*")):
            with suppress(OSError):
                if chosen(file):
                    file.unlink()

    def version(self) -> int:
        """Changes whenever another thread or process has written."""
        return int(self.value("PRAGMA data_version"))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.connection as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Keep more pages in memory for a while, since large writes return to the same ones."""
        (connection := self.connection).execute(f"PRAGMA cache_size = -{_BULK_CACHE_KB}")
        try:
            yield
        finally:
            connection.execute(f"PRAGMA cache_size = -{_CACHE_KB}")

    def run(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self.connection.executemany(sql, rows)

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        rows = self.run(sql, *parameters).fetchall()
        return rows[0][0] if rows else None

    def meta(self, name: str) -> Any:
        return self.value("SELECT value FROM meta WHERE name = ?", name)

    def set_meta(self, name: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", name, value)
