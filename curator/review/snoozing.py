"""Which items a note's `review_after` hides."""

from collections import defaultdict
from functools import cached_property

import msgspec

from curator.model.decision import Verb
from curator.model.item import Item
from curator.model.plan import Plan
from curator.model.time import day_of
from curator.store.index import Index
from curator.store.journal import Journal


class Snoozes:
    """The note only holds a date. The journal knows which items were open then, so that later
    ones still show. Where it does not, as on a teammate's machine, an item is hidden when every
    note that it names is snoozed."""

    def __init__(self, index: Index, journal: Journal) -> None:
        self._index, self._journal = index, journal

    @cached_property
    def _plans(self) -> dict[str, list[Plan]]:
        plans = defaultdict(list)
        for entry in self._journal.entries(Verb.SNOOZE):
            for path in entry.plan.notes:
                plans[path].append(entry.plan)
        return plans

    def applied_to(self, item: Item, dates: dict[str, float]) -> Item:
        """`dates` holds the `review_after` of the notes that the caller has at hand."""
        others = self._index.notes(set(item.notes) - dates.keys()) if len(item.notes) > 1 else {}
        dates = dates | {path: note.snoozed_until for path, note in others.items()}
        snoozed = {path: dates[path] for path in item.notes if dates.get(path)}
        if not snoozed:
            return item
        known = [
            p
            for p, until in snoozed.items()
            if any(plan.until == day_of(until) for plan in self._plans[p])
        ]
        hiding = [
            snoozed[p] for p in known if any(item.id in plan.items for plan in self._plans[p])
        ]
        if not known and len(snoozed) == len(item.notes):
            hiding = [min(snoozed.values())]
        return msgspec.structs.replace(item, snoozed_until=max(hiding, default=0))
