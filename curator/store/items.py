"""The queues as the index keeps them: in order, so that any part of one is a quick read."""

from collections.abc import Iterable

import msgspec

from curator.model.claims import Finding
from curator.model.item import Item
from curator.store.database import EACH, Database, each

_decode_item = msgspec.msgpack.Decoder(Item).decode
_decode_finding = msgspec.msgpack.Decoder(Finding).decode
_encode = msgspec.msgpack.Encoder().encode


def _place(item: Item) -> str:
    """Text that sorts the most urgent first."""
    return f"{1e6 - item.urgency:016.7f} {item.notes[0]} {item.id}"


class Items:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, item_id: str) -> Item | None:
        found = self._db.value("SELECT item FROM items WHERE id = ?", item_id)
        return _decode_item(found) if found else None

    def about(self, paths: Iterable[str]) -> list[Item]:
        found = self._db.column(
            "SELECT item FROM items WHERE id IN (SELECT item FROM item_notes WHERE path IN "
            f"{EACH}) ORDER BY place",
            each(paths),
        )
        return list(map(_decode_item, found))

    def add(self, items: Iterable[Item]) -> None:
        for item in items:
            row = (
                item.id,
                item.queue,
                item.kind == "possible",
                item.snoozed_until,
                _place(item),
                _encode(item),
            )
            self._db.run("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?)", *row)
            self._db.run_many(
                "INSERT OR IGNORE INTO item_notes VALUES (?, ?)",
                ((path, item.id) for path in item.notes),
            )

    def drop(self, items: Iterable[Item]) -> None:
        for item in items:
            self._db.run("DELETE FROM items WHERE id = ?", item.id)
            self._db.run_many(
                "DELETE FROM item_notes WHERE path = ? AND item = ?",
                ((path, item.id) for path in item.notes),
            )

    def drop_about(self, paths: Iterable[str]) -> set[str]:
        """Drop the items about some notes, and return every note that they named."""
        items = self.about(paths)
        self.drop(items)
        return {path for item in items for path in item.notes}

    def findings(self, path: str) -> list[Finding]:
        found = self._db.column(
            "SELECT finding FROM findings WHERE first = ?1 OR second = ?1", path
        )
        return list(map(_decode_finding, found))

    def replace_findings(self, paths: Iterable[str], findings: list[Finding]) -> None:
        """Make `findings` all that is known about these notes, and have the difference reviewed."""
        db, chosen = self._db, each(paths)
        about = f"FROM findings WHERE first IN {EACH} OR second IN {EACH}"
        old = set(map(_decode_finding, db.column(f"SELECT finding {about}", chosen, chosen)))
        db.run(f"DELETE {about}", chosen, chosen)
        db.run_many(
            "INSERT OR REPLACE INTO findings VALUES (?, ?, ?)",
            ((f.first, f.second, _encode(f)) for f in findings),
        )
        self.unsettle({path for f in old ^ set(findings) for path in (f.first, f.second)})

    def unsettle(self, paths: Iterable[str]) -> None:
        """Queue notes to have their state and items worked out again."""
        self._db.run(
            f"INSERT OR REPLACE INTO unsettled (id) SELECT id FROM files WHERE path IN {EACH}",
            each(paths),
        )


class Queue:
    """One queue's items, most urgent first. It reads the index at each call, and holds none."""

    def __init__(
        self,
        database: Database,
        name: str,
        now: float | None,
        narrowing: tuple[str, tuple[object, ...]] | None = None,
    ) -> None:
        """With no `now`, snoozed and hidden items count. `narrowing` is SQL on notes `n`."""
        self._db = database
        self._where = "queue = ?"
        self._parameters: tuple[object, ...] = (name,)
        if now is not None:
            self._where += " AND NOT hidden AND snoozed_until <= ?"
            self._parameters += (now,)
        if narrowing:
            self._where += f""" AND id IN (SELECT i.item FROM item_notes i
                CROSS JOIN files f USING (path) CROSS JOIN notes n USING (id)
                WHERE {narrowing[0]})"""
            self._parameters += narrowing[1]

    def __len__(self) -> int:
        return int(
            self._db.value(f"SELECT count(*) FROM items WHERE {self._where}", *self._parameters)
        )

    def window(self, start: int = 0, count: int = -1) -> list[Item]:
        rows = f"SELECT rowid FROM items WHERE {self._where} ORDER BY place LIMIT ? OFFSET ?"
        sql = f"SELECT item FROM items WHERE rowid IN ({rows}) ORDER BY place"
        return list(map(_decode_item, self._db.column(sql, *self._parameters, count, start)))

    def position_of(self, item: Item) -> int:
        """Where an item is now or, if it is gone, where the one that followed it is."""
        place = self._db.value("SELECT place FROM items WHERE id = ?", item.id) or _place(item)
        sql = f"SELECT count(*) FROM items WHERE {self._where} AND place < ?"
        return int(self._db.value(sql, *self._parameters, place))
