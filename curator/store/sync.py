"""Bring the index's files and notes up to date with the disk."""

import posixpath
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec

from curator.formats.registry import SIDECARS, Reader
from curator.formats.skill import FILE_NAME as SKILL_FILE
from curator.formats.surroundings import Remarks
from curator.formats.tree import ARCHIVE, Tree
from curator.model.errors import Refused
from curator.model.note import WAITING, Note
from curator.model.settings import Settings
from curator.model.words import fold
from curator.store import answers, helpers, linking, names, processes, rows
from curator.store.database import EACH, Database, each
from curator.store.index import Index
from curator.store.items import Items
from curator.store.rows import BatchReader, Read, Wanted
from curator.store.scan import UNSURE, Scan, is_sidecar

_BATCH = 250
_LARGE = 10_000  # files; from there on, a second processor speeds up a look at them all
_LARGEST_BATCH = 4000
_URGENT = re.compile(r"(?i)inbox|proposal")
_TITLE_WORD = re.compile(r"[^\W\d_]{3,30}")
Digests = dict[str, int | None]  # by path


class Batch(NamedTuple):
    done: int
    total: int
    changed: bool
    waiting: list[str]  # new inbox notes and proposals, which can be shown before the rest is read


def sync(
    index: Index, tree: Tree, settings: Settings, paths: Collection[str], *, gently: bool = False
) -> Iterator[Batch]:
    """Read what changed at or below the paths, committing batch by batch.

    `gently` is for when someone is using the app: small transactions, and one processor.
    """
    db, read_all, scan = index.db, BatchReader(tree, settings), Scan(tree, settings)
    due, gone = _differences(db, scan, paths)
    affected = _sync_sidecars(db, tree, scan, filter(is_sidecar, (*due, *gone)))
    for folder in read_all.surroundings.outdated(db, (*due, *gone)):
        affected += _outdate_folder(db, folder)
    due = dict.fromkeys(set(affected).difference(gone), UNSURE) | due
    order = sorted(due, key=lambda path: not _URGENT.search(path))
    size = _BATCH if gently else min(max(len(order) // 10, _BATCH), _LARGEST_BATCH)
    asked: deque[Digests] = deque()

    def batches() -> Iterator[bytes]:
        for batch in helpers.batched(order, size):
            asked.append(digests := _digests(db, batch))
            yield msgspec.msgpack.encode(
                [(p, due[p], digests.get(p), scan.faults.get(p)) for p in batch]
            )

    done = 0
    for packed in helpers.spread(read_all, batches(), gently=gently):
        reads, learned = rows.unpack(packed)
        digests = asked.popleft()
        with db.transaction():
            if (latest := _digests(db, [read.path for read in reads])) != digests:
                reads = [
                    _reconciled(read_all.reader, scan, read, digests, latest) for read in reads
                ]
            changed = _store(index, reads, latest)
            answers.save(db, learned + read_all.surroundings.take_new())
        done += len(reads)
        waiting = [read.path for read in reads if read.columns and read.columns[0] in WAITING]
        yield Batch(done, len(order), changed, waiting)
    for batch in helpers.batched(gone, _BATCH):
        with db.transaction():
            _remove(index, _still_gone(Scan(tree, settings), batch))
        yield Batch(len(order), len(order), True, [])


def _differences(
    db: Database, scan: Scan, paths: Collection[str]
) -> tuple[dict[str, int], list[str]]:
    """The files to read, with their signatures, and the files that are gone."""
    # A SKILL.md decides whether the files beside it are notes.
    tops = {posixpath.dirname(p) if p.endswith(f"/{SKILL_FILE}") else p for p in paths}
    if tops == {""} and _is_large(db) and processes.can_fork():
        scan.add_all_in_halves()
    else:
        for top in tops:
            scan.add(top)
    stored = (_column_below(db, "signature", top) for top in tops)
    known, found = set(chain.from_iterable(stored)), set(scan.files.values())
    found.discard(UNSURE)
    if known == found and len(found) == len(scan.files):
        return {}, []
    unmatched = known - found
    due = {p: new for p, new in scan.files.items() if new not in known or new == UNSURE}
    outdated = (_column_below(db, "path", top, each(unmatched)) for top in tops if unmatched)
    return due, list(dict.fromkeys(p for p in chain(*outdated) if p not in scan.files))


def _is_large(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM files LIMIT 1 OFFSET ?", _LARGE))


def _column_below(db: Database, column: str, top: str, signatures: str | None = None) -> list[Any]:
    """A column of the files at or below a path. As one value, since rows cost ten times more."""
    # '0' follows '/'.
    below = "path = ?1 OR path > ?1 || '/' AND path < ?1 || '0'" if top else "true"
    listed = db.value(
        f"SELECT json_group_array({column}) FROM files"
        f" WHERE ({below}) AND (?2 IS NULL OR signature IN (SELECT value FROM json_each(?2)))",
        top,
        signatures,
    )
    return msgspec.json.decode(listed, type=list[Any])


def _digests(db: Database, paths: list[str]) -> Digests:
    return dict(db.run(f"SELECT path, digest FROM files WHERE path IN {EACH}", each(paths)))


def _reconciled(reader: Reader, scan: Scan, read: Read, earlier: Digests, latest: Digests) -> Read:
    """Where another process has stored a file meanwhile, its reading may be the newer one."""
    path = read.path
    if latest.get(path) == earlier.get(path):
        return read
    if latest.get(path) == read.digest:
        return Read(path, read.signature, read.digest)
    return rows.read_file(reader, Wanted(path, UNSURE, latest.get(path), scan.faults.get(path)))


def _still_gone(scan: Scan, paths: list[str]) -> list[str]:
    """A file may have come back since the scan, and another process may have stored it."""
    for path in paths:
        scan.add(path)
    return [path for path in paths if path not in scan.files]


def _outdate(db: Database, paths: list[str]) -> None:
    """Have notes read again although their files have not changed."""
    db.run(
        f"UPDATE files SET signature = {UNSURE}, digest = NULL WHERE path IN {EACH}", each(paths)
    )


def _outdate_folder(db: Database, folder: str) -> list[str]:
    with db.transaction():
        # Archived notes are read as if they were still at home.
        tops = {folder, (ARCHIVE + folder).rstrip("/")}
        paths = [path for top in tops for path in _column_below(db, "path", top)]
        paths = [path for path in paths if not is_sidecar(path)]
        _outdate(db, paths)
        db.run("DELETE FROM answers WHERE folder = ?", folder)
    return paths


def _sync_sidecars(db: Database, tree: Tree, scan: Scan, paths: Iterable[str]) -> list[str]:
    """Store what each sidecar now says, and return the notes about which that has changed."""
    affected = []
    for path in paths:
        format = next(
            f for f, sidecar in SIDECARS.items() if f"/{path}".endswith(f"/{sidecar.name}")
        )
        stored = db.value("SELECT remarks FROM sidecars WHERE path = ?", path)
        old = msgspec.msgpack.decode(stored, type=Remarks) if stored else None
        new = None
        if path in scan.files:
            try:
                new = SIDECARS[format].read(tree, path)
            except Refused as error:
                scan.faults.setdefault(path, str(error).removeprefix(path).lstrip(": "))
        if old == new:
            continue
        with db.transaction():
            about = [
                note
                for note, name in db.run("SELECT path, name FROM notes WHERE format = ?", format)
                if old is None or new is None or old.get(name) != new.get(name)
            ]
            _outdate(db, about)
            remarks = None if new is None else msgspec.msgpack.encode(new)
            db.run("INSERT OR REPLACE INTO sidecars VALUES (?, ?)", path, remarks)
        affected += about
    return affected


def _store(index: Index, reads: list[Read], digests: Digests) -> bool:
    db = index.db
    paths = each(read.path for read in reads)
    db.run_many(
        "INSERT INTO files (path, signature, digest) VALUES (?, ?, ?)"
        " ON CONFLICT (path) DO UPDATE SET signature = ?2, digest = ?3"
        " WHERE signature != ?2 OR digest IS NOT ?3",
        ((read.path, read.signature, read.digest) for read in reads),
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
        "INSERT INTO texts (rowid, title, labels, stated, body, passage) VALUES (?, ?, ?, ?, ?, ?)",
        ((id, *read.text, read.passage) for id, read in fresh),
    )
    db.run_many(
        "INSERT INTO names VALUES (?, ?, ?)",
        sorted(
            [(key, id, rank) for id, read in fresh for key, rank in read.names], key=itemgetter(0)
        ),
    )
    db.run_many(
        "INSERT INTO labels VALUES (?, ?, ?)",
        sorted([(*label, id) for id, read in fresh for label in read.labels], key=itemgetter(1)),
    )
    words = set(
        _TITLE_WORD.findall(fold(" ".join(part for _, read in fresh for part in read.text[:2])))
    )
    db.run(f"INSERT OR IGNORE INTO title_words SELECT * FROM {EACH}", each(words))
    db.run(
        f"INSERT OR REPLACE INTO unlinked (id) SELECT * FROM {EACH}", each(id for id, _ in fresh)
    )
    db.run(
        f"INSERT OR REPLACE INTO unchecked (path) SELECT * FROM {EACH}",
        each(read.path for _, read in fresh),
    )
    linking.relink_where_changed(index, before, written := [read.path for _, read in fresh])
    _drop_items(db, before.keys() - written)
    return bool(before or fresh)


def _remove(index: Index, paths: list[str]) -> None:
    before = _forget(index, paths)
    index.db.run(f"DELETE FROM files WHERE path IN {EACH}", each(paths))
    linking.relink_where_changed(index, before, [])
    _drop_items(index.db, before)


def _drop_items(db: Database, gone: Iterable[str]) -> None:
    """A note that merely changed keeps its items, or the app would lose its place meanwhile."""
    items = Items(db)
    items.unsettle(items.drop_about(gone))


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
    return notes
