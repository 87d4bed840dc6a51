"""Which notes have each key: one sorted array, kept in SQLite in buckets.

An entry is a key's slot followed by a note's id. A common key has a single entry instead, which
holds its tally. A change loads and rewrites only the buckets of its keys, so one note and a whole
vault take the same path.
"""

import sqlite3
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curator.review.detect.keys import SLOT_BITS, Numbers
from curator.store.database import EACH, each

COMMON = 24  # a key in more notes than this is counted, but leads nowhere
NOTE_BITS = 28
NOTE_MASK = (1 << NOTE_BITS) - 1
_IS_TALLY = 1 << NOTE_BITS
_SLOT_SHIFT = NOTE_BITS + 1
_BUCKET_BITS = 14
_BUCKET_SHIFT = _SLOT_SHIFT + SLOT_BITS - _BUCKET_BITS
_PARTS = 16  # a large change goes part by part, to bound the memory it takes
_SOON_ALL = 0.2  # of the buckets; who needs that many will need the rest too
NOTHING: Numbers = np.empty(0, np.int64)


class Shares(NamedTuple):
    """One row for each key that a note has in common with another."""

    notes: Numbers
    others: Numbers
    slots: Numbers
    counts: Numbers  # of all notes with that key


def entries_of(slots: Numbers, notes: Numbers | int) -> Numbers:
    return slots << _SLOT_SHIFT | notes


def slots_in(entries: Numbers) -> Numbers:
    return entries >> _SLOT_SHIFT


def run_starts(ordered: Numbers) -> Numbers:
    """Where each run of equal numbers starts."""
    return np.flatnonzero(np.diff(ordered, prepend=-1))


def distinct(numbers: Numbers) -> Numbers:
    """In order. Even one note's entries can repeat, when two of its keys meet in a slot."""
    ordered = np.sort(numbers)
    return ordered[run_starts(ordered)]


def damage(cause: object) -> sqlite3.DatabaseError:
    return sqlite3.DatabaseError(f"the conflict cache is damaged: {cause}")


def numbers_in(blob: bytes | bytearray) -> Numbers:
    try:
        return np.frombuffer(blob, np.int64)
    except (ValueError, TypeError) as error:
        raise damage(error) from error


class Postings:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.forget()

    def forget(self) -> None:
        """Let go of what was loaded."""
        self._entries = NOTHING
        self._is_loaded = np.zeros(1 << _BUCKET_BITS, bool)

    def change(self, added: Numbers, dropped: Numbers) -> None:
        self.forget()
        edges = np.arange(1, _PARTS) * ((1 << 63) // _PARTS)
        parts = (np.split(e, e.searchsorted(edges)) for e in map(distinct, (added, dropped)))
        for new, old in zip(*parts, strict=True):
            buckets = np.flatnonzero(np.bincount(np.concatenate((new, old)) >> _BUCKET_SHIFT))
            if len(buckets):
                kept = _without(self._load(buckets), old)
                self._save(buckets, _tallied(np.sort(np.concatenate((kept, new)), kind="stable")))

    def counts(self, slots: Numbers) -> Numbers:
        """How many notes have each of these keys, which some note must have."""
        order = slots.argsort()
        starts, lengths = self._find(slots[order])
        if not lengths.all():
            raise damage("a key is missing")
        first = self._entries[starts]
        counts = np.empty_like(slots)
        counts[order] = np.where(first & _IS_TALLY, first & NOTE_MASK, lengths)
        return counts

    def sharing(self, entries: Numbers) -> Shares:
        """Who else has the uncommon keys among these entries."""
        entries = distinct(entries)
        starts, lengths = self._find(slots_in(entries))
        is_shared = lengths > 1
        starts, lengths = starts[is_shared], lengths[is_shared]
        own, theirs = entries[is_shared].repeat(lengths), self._entries[_ranges(starts, lengths)]
        is_other = own != theirs
        own, theirs, counts = own[is_other], theirs[is_other], lengths.repeat(lengths)[is_other]
        return Shares(own & NOTE_MASK, theirs & NOTE_MASK, slots_in(own), counts)

    def thinned(self, slots: Numbers, most: int) -> tuple[Numbers, Numbers]:
        """Of the keys in at most that many notes: their entries, and those with only a tally."""
        starts, lengths = self._find(slots)
        found = self._entries[_ranges(starts[lengths <= most], lengths[lengths <= most])]
        tallies = found[found & _IS_TALLY != 0]
        return found[found & _IS_TALLY == 0], slots_in(tallies[tallies & NOTE_MASK <= most])

    def _find(self, slots: Numbers) -> tuple[Numbers, Numbers]:
        """Where the entries of some keys start, and how many there are. Quickest in order."""
        lowest = entries_of(slots, 0)
        if not self._is_loaded[buckets := lowest >> _BUCKET_SHIFT].all():
            self._is_loaded[buckets] = True
            self._is_loaded |= self._is_loaded.mean() > _SOON_ALL
            self._entries = self._load(np.flatnonzero(self._is_loaded))
        starts = self._entries.searchsorted(lowest)
        lengths = self._entries.searchsorted(lowest | _IS_TALLY | NOTE_MASK, "right") - starts
        return starts, lengths

    def _load(self, buckets: Numbers) -> Numbers:
        select = (
            f"SELECT CAST(entries AS BLOB) FROM postings WHERE bucket IN {EACH} ORDER BY bucket"
        )
        loaded = bytearray()
        for (blob,) in self._db.execute(select, (each(buckets.tolist()),)):
            loaded += blob or b""
        return numbers_in(loaded)

    def _save(self, buckets: Numbers, entries: Numbers) -> None:
        starts = entries.searchsorted(buckets << _BUCKET_SHIFT).tolist()
        blobs = map(entries.data.__getitem__, map(slice, starts, [*starts[1:], None]))
        self._db.executemany(
            "INSERT OR REPLACE INTO postings VALUES (?, ?)",
            zip(buckets.tolist(), blobs, strict=True),
        )


def _ranges(starts: Numbers, lengths: Numbers) -> Numbers:
    offsets: Numbers = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return offsets + np.arange(len(offsets))


def _without(entries: Numbers, dropped: Numbers) -> Numbers:
    places = entries.searchsorted(dropped)  # a tally sorts after any note
    found = np.append(entries, 0)[places]
    if not np.all((found == dropped) | (found >> NOTE_BITS == dropped >> NOTE_BITS | 1)):
        raise damage("a key is missing")
    np.subtract.at(entries, places, 1)
    is_spent = (entries[places] & _IS_TALLY == 0) | (entries[places] & NOTE_MASK == 0)
    return np.delete(entries, places[is_spent])


def _tallied(entries: Numbers) -> Numbers:
    """The entries, with one tally in place of all those of each common key."""
    starts = run_starts(slots := slots_in(entries))
    lengths = np.diff(starts, append=len(entries))
    last = entries[starts + lengths - 1]
    has_tally = last & _IS_TALLY != 0
    counts = np.where(has_tally, (last & NOTE_MASK) + lengths - 1, lengths)
    is_common = has_tally | (counts > COMMON)
    tallies = starts[is_common]
    entries[tallies] = entries_of(slots[tallies], _IS_TALLY | counts[is_common])
    is_kept: NDArray[np.bool] = (~is_common).repeat(lengths)
    is_kept[tallies] = True
    return entries[is_kept]
