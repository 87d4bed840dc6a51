"""The detector's SQLite file: readings, the keys that lead from one to another, and findings."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from curator.model.claims import Finding
from curator.review.detect.keys import keys_of
from curator.review.detect.reading import Reading

VERSION = 5  # raise it with any change to what is stored or found, the weights included
_COMMON = 24  # a key in more notes than this is counted, but leads nowhere
_RARE = 4

_SCHEMA = f"""
BEGIN;
CREATE TABLE notes (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, digest BLOB NOT NULL,
    size INTEGER NOT NULL
);
CREATE INDEX notes_by_digest ON notes (digest, path);
CREATE TABLE readings (id INTEGER PRIMARY KEY, reading BLOB NOT NULL);
-- `notes` lists ids, each followed by a comma.
CREATE TABLE keys (key INTEGER PRIMARY KEY, count INTEGER NOT NULL, notes TEXT NOT NULL);
CREATE TABLE findings (
    first TEXT, second TEXT, anchor INTEGER NOT NULL, finding BLOB NOT NULL,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;
CREATE INDEX findings_by_second ON findings (second);
CREATE INDEX findings_by_anchor ON findings (anchor);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_EACH = "(SELECT value FROM json_each(?1))"
_Stored = TypeVar("_Stored", Reading, Finding)


class Entry(NamedTuple):
    id: int
    digest: bytes


def _json(values: Iterable[object]) -> str:
    return msgspec.json.encode(list(values)).decode()


def _decode(blob: bytes, kind: type[_Stored]) -> _Stored:
    try:
        return msgspec.msgpack.decode(blob, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, TypeError) as error:
        raise sqlite3.DatabaseError(f"the conflict cache is damaged: {error}") from error


class Index:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=60)
        try:
            self._prepare()
        except sqlite3.DatabaseError:
            self._db.close()
            raise
        self.reading = lru_cache(maxsize=256)(self.load)
        self.count = lru_cache(maxsize=1 << 16)(self._count)

    def _prepare(self) -> None:
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._db.execute("PRAGMA cache_size = -64000")
        version = self._one("PRAGMA user_version")
        if version == 0:
            self._db.execute("PRAGMA journal_mode = WAL")
            self._db.executescript(_SCHEMA)
        elif version != VERSION:
            raise sqlite3.DatabaseError(f"the conflict cache is version {version}, not {VERSION}")
        self._db.execute("CREATE TEMP TABLE added (key INTEGER, note INTEGER)")
        self._db.execute("CREATE TEMP TABLE dropped (key INTEGER)")

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        try:
            with self._db:
                yield
                self._db.execute("DELETE FROM added")
                self._db.execute("DELETE FROM dropped")
        finally:
            self.reading.cache_clear()
            self.count.cache_clear()

    def entry(self, path: str) -> Entry | None:
        row = self._db.execute("SELECT id, digest FROM notes WHERE path = ?", (path,)).fetchone()
        return Entry(*row) if row else None

    def add(self, reading: Reading) -> int:
        """Store a note. Its keys count from the next `merge_keys` on."""
        keys = keys_of(reading)
        insert = "INSERT INTO notes (path, digest, size) VALUES (?, ?, ?)"
        note = self._db.execute(insert, (reading.path, reading.digest, len(keys))).lastrowid or 0
        blob = msgspec.msgpack.encode(reading)
        self._db.execute("INSERT INTO readings VALUES (?, ?)", (note, blob))
        self._db.execute("INSERT INTO added SELECT value, ? FROM json_each(?)", (note, _json(keys)))
        return note

    def drop(self, note: int) -> None:
        keys = _json(keys_of(self.load(note)))
        self._db.execute(
            "UPDATE keys SET count = count - 1,"
            f" notes = substr(replace(',' || notes, ?2, ','), 2) WHERE key IN {_EACH}",
            (keys, f",{note},"),
        )
        self._db.execute(f"DELETE FROM keys WHERE count = 0 AND key IN {_EACH}", (keys,))
        self._db.execute("INSERT INTO dropped SELECT value FROM json_each(?)", (keys,))
        self._db.execute("DELETE FROM notes WHERE id = ?", (note,))
        self._db.execute("DELETE FROM readings WHERE id = ?", (note,))

    def merge_keys(self) -> None:
        # One sorted pass, since inserts in random order slow down as the table grows.
        self._db.execute(
            """
            INSERT INTO keys
            SELECT key, count(*), iif(count(*) > ?1, '', group_concat(note) || ',')
            FROM added GROUP BY key
            ON CONFLICT (key) DO UPDATE SET
                count = count + excluded.count,
                notes = iif(count + excluded.count > ?1, '', notes || excluded.notes)
            """,
            (_COMMON,),
        )

    def nearest(self, note: int, limit: int) -> list[int]:
        """The notes that share most uncommon keys with this one, for their size; best first."""
        (listed,) = self._db.execute(
            "SELECT group_concat(iif(count > ?2, notes, notes || notes || notes), '')"
            " FROM json_each(?1) CROSS JOIN keys ON keys.key = value WHERE count BETWEEN 2 AND ?3",
            (_json(keys_of(self.reading(note))), _RARE, _COMMON),
        ).fetchone()
        votes = Counter((listed or "").split(","))
        del votes[""], votes[str(note)]
        if not votes:
            return []
        # Cut between vote counts, never within one: ids depend on the order of the files.
        least = max(2, min(sorted(votes.values())[-3 * limit :]))
        leaders = [int(other) for other, count in votes.items() if count >= least]
        rows = self._db.execute(
            f"SELECT id, path, size FROM notes WHERE id IN {_EACH}", (_json(leaders),)
        )
        ranked = sorted(
            (-votes[str(other)] / size**0.25, path, other) for other, path, size in rows
        )
        return [other for _, _, other in ranked[:limit]]

    def copies(self, digest: bytes) -> list[str]:
        """The notes with exactly this content, in order."""
        rows = self._db.execute("SELECT path FROM notes WHERE digest = ? ORDER BY path", (digest,))
        return [path for (path,) in rows]

    def copied(self, paths: Iterable[str]) -> list[Entry]:
        """One entry for each content that is at one of these paths and at another path too."""
        rows = self._db.execute(
            f"SELECT id, digest FROM notes AS own WHERE path IN {_EACH} AND EXISTS"
            " (SELECT 1 FROM notes WHERE digest = own.digest AND id != own.id) GROUP BY +digest",
            (_json(paths),),
        )
        return [Entry(*row) for row in rows]

    def withdraw_findings(self, paths: Iterable[str]) -> set[tuple[str, str]]:
        """Delete the findings that involve these paths or rest on a key whose count changed."""
        if not self._one("SELECT EXISTS (SELECT 1 FROM findings)"):
            return set()
        return set(
            self._db.execute(
                f"DELETE FROM findings WHERE first IN {_EACH} OR second IN {_EACH}"
                " OR anchor IN (SELECT key FROM added UNION ALL SELECT key FROM dropped)"
                " RETURNING first, second",
                (_json(paths),),
            )
        )

    def record(self, finding: Finding, anchor: int) -> None:
        row = finding.first, finding.second, anchor, msgspec.msgpack.encode(finding)
        self._db.execute("INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?)", row)

    def findings(self, paths: Iterable[str]) -> list[Finding]:
        rows = self._db.execute(
            f"SELECT finding FROM findings WHERE first IN {_EACH} OR second IN {_EACH}",
            (_json(paths),),
        )
        return [_decode(blob, Finding) for (blob,) in rows]

    def load(self, note: int) -> Reading:
        row = self._db.execute("SELECT reading FROM readings WHERE id = ?", (note,)).fetchone()
        return _decode(row[0] if row else b"", Reading)

    def _count(self, key: int) -> int:
        return self._one("SELECT count FROM keys WHERE key = ?", key)

    def _one(self, query: str, *parameters: int) -> int:
        row = self._db.execute(query, parameters).fetchone()
        return int(row[0]) if row else 0
