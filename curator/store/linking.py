"""Resolve links to notes, and mark the notes whose items may change as a result."""

from collections.abc import Iterable, Iterator
from functools import partial

import msgspec

from curator.model.note import Naming, Note
from curator.model.relations import BINDING, RESTS_ON
from curator.store import helpers, names
from curator.store.database import EACH, each, one_of
from curator.store.index import Index

_BATCH, _GENTLE_BATCH = 10_000, 400
_WEIGHTY = one_of((*BINDING, *RESTS_ON))


def relink_where_changed(index: Index, before: dict[str, Note], written: list[str]) -> None:
    """Queue the links that a new, renamed, retired or removed note may now answer differently."""
    if index.db.value("SELECT 1 FROM links LIMIT 1") is None:
        return
    after, keys, restated = index.notes(written), set[str](), []
    for path in before.keys() | after.keys():
        old, new = before.get(path), after.get(path)
        if old is None or new is None or _identity(old) != _identity(new):
            keys.update(key for note in (old, new) if note for key, _ in names.names_of(note))
        elif old.state != new.state:
            restated.append(path)
    index.db.run(
        f"INSERT OR REPLACE INTO unlinked (id) SELECT src FROM links WHERE key IN {EACH}",
        each(keys),
    )
    unsettle_dependants(index, restated)


def take_over(index: Index, paths: Iterable[str]) -> None:
    """Move any unfinished work on these notes to the end of its queue."""
    for queue in ("unlinked", "unsettled"):
        index.db.run(
            f"""INSERT OR REPLACE INTO {queue} (id)
            SELECT id FROM files JOIN {queue} USING (id) WHERE path IN {EACH}""",
            each(paths),
        )


def _identity(note: Note) -> object:
    """All that decides whether a link means this note."""
    is_reviewed = bool(note.reviewed) and not note.changed
    spellings = names.names_of(note), note.id, note.title, note.home
    return spellings, note.scope, names.standing_of(note), is_reviewed


def link(index: Index, since: int, *, gently: bool = False) -> Iterator[tuple[int, int]]:
    """Resolve the links of the notes queued after turn `since`, yielding progress."""
    db, done = index.db, 0
    while queued := db.column("SELECT id FROM unlinked WHERE turn > ? ORDER BY turn", since):
        version, total = db.version(), done + len(queued)
        batches = list(helpers.batched(queued, _GENTLE_BATCH if gently else _BATCH))
        ahead = helpers.spread(partial(_resolved, index), batches, gently=gently)
        for ids, resolved in zip(batches, ahead, strict=True):
            with db.transaction():
                is_outdated = db.version() != version  # another process has written meanwhile
                rows = _resolved(index, ids) if is_outdated else resolved
                _store(index, ids, *msgspec.msgpack.decode(rows))
                db.run(f"DELETE FROM unlinked WHERE id IN {EACH}", each(ids))
            yield (done := done + len(ids)), total
            if is_outdated:
                break


def _resolved(index: Index, ids: list[int]) -> bytes:
    """The rows of these notes' links, and the notes that name an id which no note has."""
    id_of = dict(index.db.run(f"SELECT path, id FROM notes WHERE id IN {EACH}", each(ids)))
    notes = index.notes_where(f"n.id IN {EACH}", each(id_of.values()))
    keys = {link.target: names.key_of(link.target) for note in notes for link in note.links}
    holders = index.sole_holders(sorted(set(keys.values())))
    rows: list[list[object]] = []
    unclear, broken = [], []
    for note in notes:
        source = id_of[note.path]
        for position, link in enumerate(note.links):
            key = keys[link.target]
            target = holders.get(key) if names.is_bare(link) else None
            rows.append([source, position, key, link.target, link.relation, link.layer, target, 0])
            if target is None:
                unclear.append((rows[-1], link, note))
    candidates = index.candidates({keys[link.target] for _, link, _ in unclear})
    for row, link, note in unclear:
        found = names.targets(link, note, candidates[keys[link.target]])
        row[-2:] = found[0].id if len(found) == 1 else None, len(found) > 1
        if len(found) != 1 and link.naming is Naming.ID:
            broken.append(id_of[note.path])
    return msgspec.msgpack.encode((rows, broken))


def _store(index: Index, ids: list[int], rows: list[list[object]], broken: list[int]) -> None:
    db, chosen = index.db, each(ids)
    _unsettle_targets(index, chosen)
    db.run(f"DELETE FROM links WHERE src IN {EACH}", chosen)
    db.run_many(
        "INSERT INTO links (src, position, key, target, relation, layer, dst, ambiguous)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        rows,
    )
    unsettle_around(index, ids)
    # Most notes raise nothing, and need no review until their clock runs out.
    db.run(
        f"""INSERT OR REPLACE INTO unsettled (id)
        SELECT id FROM notes n WHERE id IN {EACH} AND (
            raises OR wakes_at <= (SELECT value FROM meta WHERE name = 'clock')
            OR EXISTS (SELECT 1 FROM item_notes WHERE path = n.path)
            OR EXISTS (SELECT 1 FROM findings WHERE first = n.path OR second = n.path)
            OR EXISTS (SELECT 1 FROM links WHERE dst = n.id AND +relation IN {one_of(BINDING)})
        ) UNION SELECT * FROM {EACH}""",
        chosen,
        each(broken),
    )


def _unsettle_targets(index: Index, ids: str) -> None:
    index.db.run(
        f"""INSERT OR REPLACE INTO unsettled (id)
        SELECT l.dst FROM links l JOIN notes n ON n.id = l.dst WHERE l.src IN {EACH} AND (
            +l.relation IN {one_of(BINDING)}
            OR +l.relation IN {one_of(RESTS_ON)}
                AND n.wakes_at <= (SELECT value FROM meta WHERE name = 'clock')
        )""",
        ids,
    )


def unsettle_around(index: Index, ids: Iterable[int]) -> None:
    """Queue for review the notes whose state or items depend on these."""
    chosen = each(ids)
    _unsettle_targets(index, chosen)
    twins = """SELECT o.id FROM notes n CROSS JOIN notes o ON o.{0} = n.{0} AND o.scope = n.scope
        WHERE n.id IN {1} AND EXISTS (
            SELECT 1 FROM notes t WHERE t.{0} = n.{0} AND t.scope = n.scope AND t.id != n.id)"""
    index.db.run(
        f"""INSERT OR REPLACE INTO unsettled (id)
        SELECT src FROM links WHERE dst IN {EACH} AND +relation IN {one_of(BINDING)}
        UNION {twins.format("declared_id", EACH)} UNION {twins.format("topic", EACH)}""",
        *[chosen] * 3,
    )


def unsettle_dependants(index: Index, paths: Iterable[str]) -> None:
    """Queue for review the notes that care what state these are in."""
    ids = each(index.db.column(f"SELECT id FROM files WHERE path IN {EACH}", each(paths)))
    index.db.run(
        f"""INSERT OR REPLACE INTO unsettled (id)
        SELECT src FROM links WHERE dst IN {EACH} AND relation IN {_WEIGHTY}""",
        ids,
    )
    _unsettle_targets(index, ids)  # a stale note's item counts the served notes that rest on it
