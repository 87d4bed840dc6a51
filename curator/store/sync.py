"""Bring the index's files and notes up to date with the disk."""

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

import msgspec

from curator.formats.registry import SIDECARS, Reader
from curator.formats.skill import FILE_NAME as SKILL_FILE
from curator.formats.surroundings import Remarks
from curator.model.errors import Refused
from curator.model.note import WAITING, Note
from curator.model.words import fold
from curator.store import linking, names, rows
from curator.store.database import EACH, each
from curator.store.index import Index
from curator.store.items import Items
from curator.store.rows import Read, Wanted
from curator.store.scan import UNSURE, Scan, is_sidecar

_BATCH = 500
_URGENT = re.compile(r"(?i)inbox|proposal")
_TITLE_WORD = re.compile(r"[^\W\d_]{3,30}")


class Batch(NamedTuple):
    done: int
    total: int
    changed: bool
    waiting: list[str]  # new inbox notes and proposals, which can be shown before the rest is read


def sync(index: Index, reader: Reader, paths: Collection[str] = ("",)) -> Iterator[Batch]:
    """Read what changed at or below the paths, committing batch by batch."""
    scan = Scan(reader.surroundings.tree, reader.surroundings.settings)
    known: dict[str, int] = {}
    # A SKILL.md decides whether the files beside it are notes.
    for top in {posixpath.dirname(p) if p.endswith(f"/{SKILL_FILE}") else p for p in paths}:
        scan.add(top)
        below = "WHERE path = ?1 OR path > ?1 || '/' AND path < ?1 || '0'" if top else ""
        known.update(
            index.db.run(f"SELECT path, signature FROM files {below}", *filter(None, [top]))
        )
    gone = list(known.keys() - scan.files.keys())
    due = {p: s for p, s in scan.files.items() if s == UNSURE or known.get(p) != s}
    del known
    forced = _sync_sidecars(index, reader, scan, [p for p in (*due, *gone) if is_sidecar(p)])
    due = dict.fromkeys(forced - set(gone), UNSURE) | due
    order = sorted(due, key=lambda path: not _URGENT.search(path))
    for start in range(0, len(order), _BATCH):
        batch = order[start : start + _BATCH]
        digests = dict(
            index.db.run(f"SELECT path, digest FROM files WHERE path IN {EACH}", each(batch))
        )
        wanted = [
            Wanted(p, due[p], None if p in forced else digests.get(p), scan.faults.get(p))
            for p in batch
        ]
        reads = [_read(reader, one) for one in wanted]
        with index.db.transaction():
            changed = _store(index, reads)
        waiting = [read.path for read in reads if read.columns and read.columns[0] in WAITING]
        yield Batch(start + len(batch), len(order), changed, waiting)
    for start in range(0, len(gone), _BATCH):
        with index.db.transaction():
            _remove(index, gone[start : start + _BATCH])
        yield Batch(len(order), len(order), True, [])


def _read(reader: Reader, wanted: Wanted) -> Read:
    if not wanted.fault and is_sidecar(wanted.path):
        return Read(wanted.path, wanted.signature, 0)
    return rows.read_file(reader, wanted)


def _sync_sidecars(index: Index, reader: Reader, scan: Scan, paths: list[str]) -> set[str]:
    """Store what each sidecar now says, and return the notes about which that has changed."""
    db, affected = index.db, set()
    for path in paths:
        format, sidecar = next(
            (f, s) for f, s in SIDECARS.items() if f"/{path}".endswith(f"/{s.name}")
        )
        stored = db.value("SELECT remarks FROM sidecars WHERE path = ?", path)
        old, new = stored and msgspec.msgpack.decode(stored, type=Remarks), None
        if path in scan.files:
            try:
                new = sidecar.read(reader.surroundings.tree, path)
            except Refused as error:
                scan.faults[path] = str(error).removeprefix(path).lstrip(": ")
        if old == new:
            continue
        notes = db.run("SELECT path, name FROM notes WHERE format = ?", format)
        about = [
            p for p, name in notes if old is None or new is None or old.get(name) != new.get(name)
        ]
        affected.update(about)
        with db.transaction():
            db.run(
                f"UPDATE files SET signature = {UNSURE}, digest = NULL WHERE path IN {EACH}",
                each(about),
            )
            db.run(
                "INSERT OR REPLACE INTO sidecars VALUES (?, ?)",
                path,
                None if new is None else msgspec.msgpack.encode(new),
            )
    return affected


def _store(index: Index, reads: list[Read]) -> bool:
    db = index.db
    paths = each(read.path for read in reads)
    digests = dict(db.run(f"SELECT path, digest FROM files WHERE path IN {EACH}", paths))
    db.run_many(
        "INSERT INTO files (path, signature, digest) VALUES (?, ?, ?)"
        " ON CONFLICT (path) DO UPDATE SET signature = ?2, digest = ?3",
        (read[:3] for read in reads),
    )
    ids = dict(db.run(f"SELECT path, id FROM files WHERE path IN {EACH}", paths))
    replaced = [
        r.path for r in reads if r.path in digests and (r.columns or r.digest != digests[r.path])
    ]
    fresh = [(ids[read.path], read) for read in reads if read.columns]
    before = _forget(index, replaced)
    db.run_many(
        f"INSERT INTO notes VALUES (?{', ?' * rows.NOTE_COLUMNS})",
        ((id, *(read.columns or ())) for id, read in fresh),
    )
    db.run_many("INSERT INTO facts VALUES (?, ?)", ((id, read.facts) for id, read in fresh))
    db.run_many(
        "INSERT INTO texts (rowid, title, labels, body) VALUES (?, ?, ?, ?)",
        ((id, *read.text) for id, read in fresh),
    )
    db.run_many(
        "INSERT INTO names VALUES (?, ?, ?)",
        ((key, id, rank) for id, read in fresh for key, rank in read.names),
    )
    db.run_many(
        "INSERT INTO labels VALUES (?, ?, ?)",
        ((*label, id) for id, read in fresh for label in read.labels),
    )
    words = set(_TITLE_WORD.findall(fold(" ".join(read.text[0] for _, read in fresh))))
    db.run(f"INSERT OR IGNORE INTO title_words SELECT * FROM {EACH}", each(words))
    db.run(
        f"INSERT OR REPLACE INTO unlinked (id) SELECT * FROM {EACH}", each(id for id, _ in fresh)
    )
    db.run(
        f"INSERT OR REPLACE INTO unchecked (path) SELECT * FROM {EACH}",
        each(read.path for _, read in fresh),
    )
    linking.relink_where_changed(index, before, [read.path for _, read in fresh])
    return bool(before or fresh)


def _remove(index: Index, paths: list[str]) -> None:
    before = _forget(index, paths)
    index.db.run(f"DELETE FROM files WHERE path IN {EACH}", each(paths))
    linking.relink_where_changed(index, before, [])


def _forget(index: Index, paths: list[str]) -> dict[str, Note]:
    """Delete the rows of the notes at these paths, and return those notes."""
    if not paths:
        return {}
    db, notes = index.db, index.notes(paths)
    ids = dict(db.run(f"SELECT path, id FROM files WHERE path IN {EACH}", each(notes)))
    linking.unsettle_around(index, ids.values())
    db.run_many(
        "DELETE FROM names WHERE key = ? AND note = ?",
        ((key, ids[path]) for path, note in notes.items() for key, _ in names.names_of(note)),
    )
    db.run_many(
        "DELETE FROM labels WHERE kind = ? AND value = ? AND note = ?",
        ((*label, ids[path]) for path, note in notes.items() for label in rows.labels_of(note)),
    )
    for table, column in (("notes", "id"), ("facts", "id"), ("texts", "rowid"), ("links", "src")):
        db.run_many(f"DELETE FROM {table} WHERE {column} = ?", ((id,) for id in ids.values()))
    db.run(f"INSERT OR REPLACE INTO unchecked (path) SELECT * FROM {EACH}", each(notes))
    # Whoever shared an item with them must be looked at again; the items go until then.
    items = Items(db)
    items.unsettle(items.drop_about(notes))
    return notes
