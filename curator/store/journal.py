"""The local history of decisions: one JSON file an entry, in `.curator/journal/`."""

import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from curator.formats.tree import Tree
from curator.model.errors import Refused
from curator.model.plan import DropCache, Entry, Plan
from curator.store.location import OWN_FOLDER

FOLDER = f"{OWN_FOLDER}/journal"
UNDO, REDO = "undo", "redo"
_FILE_NAME = re.compile(r"(\d{1,15})-([a-z-]+)\.json")
_MOST_BYTES = 2**31


class _Versioned(msgspec.Struct):
    version: int


def path_of(entry: Entry) -> str:
    return f"{FOLDER}/{entry.id:06}-{entry.plan.verb}.json"


def _check_numbers(entry: Entry, path: str) -> None:
    named = _FILE_NAME.fullmatch(path.rpartition("/")[2])
    if named and int(named[1]) != entry.id:
        raise ValueError(f"it calls itself entry {entry.id}")
    if not 0 <= (entry.plan.target or 0) < entry.id:
        raise ValueError("it refers to no earlier entry")


class Journal:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def _listing(self) -> list[tuple[int, str, str]]:
        """Each entry's id, verb and path, newest first."""
        matches = filter(None, map(_FILE_NAME.fullmatch, self._tree.names_in(FOLDER)))
        return sorted(((int(m[1]), m[2], f"{FOLDER}/{m[0]}") for m in matches), reverse=True)

    def next_id(self) -> int:
        return max((number for number, _, _ in self._listing()), default=0) + 1

    def read(self, path: str) -> Entry:
        text = self._tree.read(path, _MOST_BYTES) or ""
        try:
            if msgspec.json.decode(text, type=_Versioned).version > 1:
                raise Refused(f"{path} was written by a newer curator; upgrade to use it")
            entry = msgspec.json.decode(text, type=Entry)
            _check_numbers(entry, path)
        except (ValueError, RecursionError) as error:
            raise Refused(
                f"the journal entry {path} is damaged ({error}). Move it away to go on"
            ) from None
        return entry

    def entries(self, verb: str | None = None) -> Iterator[Entry]:
        """The entries that can be read, newest first."""
        for _, its_verb, path in self._listing():
            if verb in (None, its_verb):
                with suppress(Refused):
                    yield self.read(path)

    def damage(self, most: int) -> list[str]:
        """What is wrong with each unreadable entry among the latest."""
        found = []
        for _, _, path in self._listing()[:most]:
            try:
                self.read(path)
            except Refused as error:
                found.append(str(error))
        return found

    def entry(self, number: int) -> Entry:
        for its_number, _, path in self._listing():
            if its_number == number:
                return self.read(path)
        raise Refused(f"the journal has no entry {number}; `curator log` lists them")

    def _latest_words(self) -> Iterator[tuple[Entry, bool]]:
        """Each entry, newest first, and whether it is the last word on its decision."""
        seen = set()
        for _, _, path in self._listing():
            entry = self.read(path)
            decision = entry.plan.target or entry.id
            yield entry, decision not in seen
            seen.add(decision)

    def undone(self) -> set[int]:
        last: dict[int | None, Entry] = {}
        for entry in sorted((*self.entries(UNDO), *self.entries(REDO)), key=lambda entry: entry.id):
            last[entry.plan.target] = entry
        return {number for number, entry in last.items() if number and entry.plan.verb == UNDO}

    def undo_plan(self, number: int | None) -> Plan:
        if number is None:
            standing = (e for e, is_last in self._latest_words() if is_last and e.plan.verb != UNDO)
            if (latest := next(standing, None)) is None:
                raise Refused("there is nothing to undo")
            entry = self.entry(latest.plan.target) if latest.plan.target else latest
        else:
            entry = self.entry(number)
            if entry.plan.target:
                raise Refused(
                    f"entry {number} is the {entry.plan.verb} of {entry.plan.target}; name that one"
                )
            if number in self.undone():
                raise Refused(f"entry {number} is undone already")
        steps = tuple(step.reversed() for step in reversed(entry.plan.steps))
        # A cache is dropped last, or its tool could fill it again from the files as they were.
        steps = tuple(sorted(steps, key=lambda step: isinstance(step, DropCache)))
        return Plan(
            verb=UNDO,
            summary=f"Undid: {entry.plan.summary}",
            steps=steps,
            notes=entry.plan.notes,
            target=entry.id,
        )

    def redo_plan(self) -> Plan:
        for entry, is_last in self._latest_words():
            if entry.plan.target is None:
                break  # a new decision ends what can be redone
            if is_last and entry.plan.verb == UNDO:
                plan = self.entry(entry.plan.target).plan
                return msgspec.structs.replace(
                    plan, verb=REDO, summary=f"Redid: {plan.summary}", target=entry.plan.target
                )
        raise Refused("there is nothing to redo")
