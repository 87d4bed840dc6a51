"""The dashboard's figures. Each is counted by the search that lists its notes, so the two agree."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta
from itertools import pairwise

from curator.formats.source import word_of
from curator.model.errors import Refused
from curator.model.item import QUEUES
from curator.model.note import SERVED, Note, State
from curator.model.stats import Ages, Approvals, Bar, Bucket, Stats
from curator.model.time import day_of
from curator.model.words import fold
from curator.review.workspace import Workspace
from curator.store.filters import quoted
from curator.store.items import Queue

NO_DOMAIN = "(no domain)"
_SERVED = "is:served"
_AGES = ("is:fresh", "is:due", "is:stale", "is:unknown")
_CONFIDENCE_STEPS = (0, 0.2, 0.4, 0.6, 0.8, 1)
_WEEKS = ("this week", "next week", "in 2 weeks", "in 3 weeks")
_BACKLOG = {
    "today": "age:<1",
    "1-6 days": "age:>=1 age:<7",
    "7-29 days": "age:>=7 age:<30",
    "30+ days": "age:>=30",
    "undated": "-has:date",
}
_DAYS_SHOWN = 14


class Figures:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._now = space.seconds()
        self._search = space.search()

    def stats(self) -> Stats:
        db = self._space.db
        states = dict(db.run("SELECT state, count(*) FROM notes GROUP BY state"))
        reviewed, *ages = self._search.counts(["is:reviewed", *_AGES], _SERVED)
        return Stats(
            notes=sum(states.values()),
            served=sum(states.get(state, 0) for state in SERVED),
            reviewed=reviewed,
            states={state.value: states.get(state, 0) for state in State},
            queues={name: len(Queue(db, name, self._now)) for name in QUEUES},
            confidence=self._confidence(),
            freshness=_ages("all", ages, _SERVED),
            domains=self._domains(),
            expiring=self._expiring(),
            backlog=self._bars("is:waiting", _BACKLOG),
            decisions=self._decisions(),
            agents=self._agents(),
        )

    def _bars(self, among: str, queries: dict[str, str]) -> list[Bar]:
        counts = self._search.counts(list(queries.values()), among)
        return [
            Bar(label, count, f"{among} {query}")
            for (label, query), count in zip(queries.items(), counts, strict=True)
        ]

    def _confidence(self) -> list[Bucket]:
        ranges = list(pairwise(_CONFIDENCE_STEPS))
        stored, effective = (
            self._bars(
                _SERVED,
                {
                    f"{low:.1f}-{high:.1f}": f"{name}:>={low}" + f" {name}:<{high}" * (high < 1)
                    for low, high in ranges
                },
            )
            for name in ("confidence", "effective")
        )
        return [
            Bucket(low, high, *bars)
            for (low, high), *bars in zip(ranges, stored, effective, strict=True)
        ]

    def _domains(self) -> list[Ages]:
        found = [
            _ages(domain, counts, f"{_SERVED} domain:{quoted(domain)}")
            for domain, counts in self._search.counts_by("domain", _AGES).items()
        ]
        outside = f"{_SERVED} -has:domain"
        found.append(_ages(NO_DOMAIN, self._search.counts(_AGES, outside), outside))
        return sorted((ages for ages in found if ages.total), key=lambda ages: -ages.total)

    def _expiring(self) -> list[Bar]:
        weeks = {
            label: f"expires:>={7 * week} expires:<{7 * week + 7}"
            for week, label in enumerate(_WEEKS)
        }
        return self._bars(_SERVED, weeks)

    def _decisions(self) -> list[Bar]:
        """By the notes' own stamps, so that a team's decisions count and undone ones do not."""
        today = day_of(self._now)
        days = [str(today - timedelta(back)) for back in reversed(range(_DAYS_SHOWN))]
        queries = [f"reviewed:{day}" for day in days]
        counts = self._search.counts(queries, f"reviewed:>={days[0]}")
        return list(map(Bar, days, counts, queries))

    def _agents(self) -> list[Approvals]:
        condition, parameters = self._search.narrowing("is:judged")
        judged = self._space.index.notes_where(f"{condition} ORDER BY n.path", *parameters)
        names = {fold(note.author): note.author for note in judged if note.author}
        verdicts = Counter(
            (agent, self._was_rejected(note))
            for note in judged
            for agent in names.keys() & map(fold, (note.author, *note.origins))
        )
        found = [
            Approvals(
                name, verdicts[key, False], verdicts[key, True], f"is:judged by:{quoted(key)}"
            )
            for key, name in sorted(names.items())
        ]
        return sorted(found, key=lambda agent: -agent.approved - agent.rejected)

    def _was_rejected(self, note: Note) -> bool:
        if note.state is State.RECORD:  # a settled proposal: only its file says which way
            with suppress(Refused):
                return word_of(self._space.page(note).fields.get("status")) == State.REJECTED
        return note.state is State.REJECTED


def _ages(domain: str, counts: list[int], query: str) -> Ages:
    fresh, due, stale, unknown = counts
    return Ages(domain, fresh, due, stale, unknown, query)
