"""The detector's SQLite file: readings, the keys that lead from one to another, and findings."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from curator.model.claims import Finding
from curator.review.detect import neighbours
from curator.review.detect.keys import TEMPLATE, Numbers, is_whole_claim
from curator.review.detect.packing import Packed, Profile, decode
from curator.review.detect.postings import (
    NOTE_MASK,
    NOTHING,
    Postings,
    damage,
    distinct,
    entries_of,
    numbers_in,
    slots_in,
)
from curator.review.detect.reading import Reading
from curator.store.database import EACH, each
from curator.store.helpers import batched

_MOST_UNMERGED = 4_000_000  # keys, at 8 bytes each

_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE notes (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, digest BLOB NOT NULL, size REAL NOT NULL
);
CREATE INDEX notes_by_digest ON notes (digest, path);
CREATE TABLE readings (id INTEGER PRIMARY KEY, slots BLOB NOT NULL, reading BLOB NOT NULL);
CREATE TABLE postings (bucket INTEGER PRIMARY KEY, entries BLOB NOT NULL);
CREATE TABLE findings (
    first TEXT, second TEXT, anchor INTEGER NOT NULL, finding BLOB NOT NULL,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;
CREATE INDEX findings_by_second ON findings (second);
CREATE INDEX findings_by_anchor ON findings (anchor);
-- Notes whose findings changed through others, until the caller has stored that.
CREATE TABLE unreported (path TEXT PRIMARY KEY) WITHOUT ROWID;
COMMIT;
"""


class Entry(NamedTuple):
    id: int
    digest: bytes


class Index:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=60)
        try:
            self._prepare()
        except sqlite3.DatabaseError:
            self._db.close()
            raise
        self._postings = Postings(self._db)
        self._forget()

    def _prepare(self) -> None:
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._db.execute("PRAGMA cache_size = -16000")
        if not self._one("SELECT count(*) FROM sqlite_schema"):
            self._db.executescript(_SCHEMA)

    def _forget(self) -> None:
        self._added: list[Numbers] = []
        self._dropped: list[Numbers] = []
        self._lost_slots = NOTHING
        self._withdrawn: set[tuple[str, str]] = set()
        self._known_sizes = np.empty(0)
        self._postings.forget()

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        try:
            with self._db:
                yield
        finally:
            self._forget()

    def entries(self, paths: Iterable[str]) -> dict[str, Entry]:
        select = f"SELECT path, id, digest FROM notes WHERE path IN {EACH}"
        return {path: Entry(*entry) for path, *entry in self._db.execute(select, (each(paths),))}

    def add(self, notes: list[Packed]) -> range:
        """Store notes, and return their ids. Their keys count from the next `merge_keys` on."""
        ids = range(first := self._last_id() + 1, first + len(notes))
        rows = list(zip(ids, notes, strict=True))
        self._db.executemany(
            "INSERT INTO notes VALUES (?, ?, ?, ?)",
            ((id, note.path, note.digest, note.size) for id, note in rows),
        )
        self._db.executemany(
            "INSERT INTO readings VALUES (?, ?, ?)",
            ((id, note.slots, note.reading) for id, note in rows),
        )
        self._added.append(_entries([(id, note.slots) for id, note in rows]))
        if sum(map(len, self._added)) > _MOST_UNMERGED:
            self.merge_keys()
        return ids

    def drop(self, notes: list[int]) -> None:
        self._dropped.append(self._entries_of(notes))
        for table in ("notes", "readings"):
            self._db.execute(f"DELETE FROM {table} WHERE id IN {EACH}", (each(notes),))

    def merge_keys(self) -> None:
        """Count the keys of added and dropped notes, and withdraw the findings anchored on them."""
        added, dropped = (np.concatenate([NOTHING, *e]) for e in (self._added, self._dropped))
        self._added, self._dropped = [], []
        self._postings.change(added, dropped)
        self._lost_slots = distinct(np.concatenate((self._lost_slots, slots_in(dropped))))
        if self._one("SELECT EXISTS (SELECT 1 FROM findings)"):
            slots = slots_in(np.concatenate((added, dropped)))
            for start in range(0, len(slots), 100_000):
                self._withdraw(f"anchor IN {EACH}", each(slots[start : start + 100_000].tolist()))

    def uncrowded(self) -> set[int]:
        """The notes that share a claim with a dropped one, and are now too few to be a form.

        Keys that have become as rare as that are made to lead to their notes again.
        """
        entries, tallied = self._postings.thinned(self._lost_slots, TEMPLATE)
        if len(tallied):
            rows = self._db.execute("SELECT id, slots FROM readings")
            every = map(_entries, batched(rows, 2000))
            found = np.concatenate([some[np.isin(slots_in(some), tallied)] for some in every])
            self._postings.change(found, found)  # which counts each tally down to nothing
            entries = np.concatenate((entries, found))
        return set((entries[is_whole_claim(slots_in(entries))] & NOTE_MASK).tolist())

    def unreported(self, more: Iterable[str]) -> set[str]:
        self._db.execute(f"INSERT OR IGNORE INTO unreported SELECT * FROM {EACH}", (each(more),))
        return {path for (path,) in self._db.execute("SELECT path FROM unreported")}

    def clear_unreported(self) -> None:
        self._db.execute("DELETE FROM unreported")

    def withdraw_findings(self, paths: Iterable[str]) -> set[tuple[str, str]]:
        """Delete the findings about these paths. Returns all that this transaction withdrew."""
        self._withdraw(f"first IN {EACH} OR second IN {EACH}", *[each(paths)] * 2)
        return self._withdrawn

    def _withdraw(self, condition: str, *parameters: str) -> None:
        delete = f"DELETE FROM findings WHERE {condition} RETURNING first, second"
        self._withdrawn.update(self._db.execute(delete, parameters))

    def nearest(self, notes: list[int]) -> list[tuple[int, int]]:
        """Each of these notes, with each of the notes that it should be compared with."""
        return neighbours.nearest(self._postings.sharing(self._entries_of(notes)), self._sizes)

    def _sizes(self, notes: Numbers) -> NDArray[np.float64]:
        if not len(self._known_sizes):
            self._known_sizes = np.zeros(self._last_id() + 2)  # the last stands for any beyond
        unknown = notes[self._known_sizes.take(notes, mode="clip") == 0]
        select = f"SELECT id, size FROM notes WHERE id IN {EACH}"
        for id, size in self._db.execute(select, (each(set(unknown.tolist())),)):
            self._known_sizes[id] = size
        if not (sizes := self._known_sizes.take(notes, mode="clip")).all():
            raise damage("a key leads to no note")
        return sizes

    def profiles(self, notes: Iterable[int]) -> dict[int, Profile]:
        select = f"SELECT id, slots, reading FROM readings WHERE id IN {EACH}"
        rows = self._db.execute(select, (each(notes),)).fetchall()
        counts = (
            self._postings.counts(numbers_in(b"".join(row[1] for row in rows))).clip(2).tobytes()
        )
        found, start = {}, 0
        for id, slots, reading in rows:
            found[id] = Profile(reading, counts[start : (start := start + len(slots))])
        return found

    def copies(self, digest: bytes) -> list[str]:
        """The notes with exactly this content, in order."""
        rows = self._db.execute("SELECT path FROM notes WHERE digest = ? ORDER BY path", (digest,))
        return [path for (path,) in rows]

    def copied(self, paths: Iterable[str]) -> list[Entry]:
        """One entry for each content that is at one of these paths and at another path too."""
        rows = self._db.execute(
            f"SELECT id, digest FROM notes AS own WHERE path IN {EACH} AND EXISTS"
            " (SELECT 1 FROM notes WHERE digest = own.digest AND id != own.id) GROUP BY +digest",
            (each(paths),),
        )
        return [Entry(*row) for row in rows]

    def record(self, finding: Finding, anchor: int) -> None:
        row = finding.first, finding.second, anchor, msgspec.msgpack.encode(finding)
        self._db.execute("INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?)", row)

    def findings(self, paths: Iterable[str]) -> list[Finding]:
        select = f"SELECT finding FROM findings WHERE first IN {EACH} OR second IN {EACH}"
        return [decode(blob, Finding) for (blob,) in self._db.execute(select, [each(paths)] * 2)]

    def reading(self, note: int) -> Reading:
        row = self._db.execute("SELECT reading FROM readings WHERE id = ?", (note,)).fetchone()
        return decode(row[0] if row else b"", Reading)

    def _entries_of(self, notes: list[int]) -> Numbers:
        select = f"SELECT id, slots FROM readings WHERE id IN {EACH}"
        return _entries(self._db.execute(select, (each(notes),)).fetchall())

    def _last_id(self) -> int:
        return self._one("SELECT coalesce(max(id), 0) FROM notes")

    def _one(self, query: str) -> int:
        return int(self._db.execute(query).fetchone()[0])


def _entries(notes: list[tuple[int, bytes]]) -> Numbers:
    slots = [numbers_in(blob) for _, blob in notes]
    ids = np.array([id for id, _ in notes], np.int64).repeat(list(map(len, slots)))
    return entries_of(np.concatenate([NOTHING, *slots]), ids)
