"""Full-text search with filters. A query's text reaches SQLite only as a parameter."""

import re
from collections.abc import Collection

from msgspec import Struct

from curator.model.errors import Refused
from curator.model.found import Hit
from curator.model.note import RETIRED, SERVED, State
from curator.model.settings import Settings
from curator.model.time import DAY
from curator.model.trust import decayed
from curator.model.words import fold, keywords, suggestion
from curator.notes import values
from curator.store.database import one_of
from curator.store.index import Index
from curator.store.rows import searchable

_TOKEN = re.compile(r'(-?)([a-z]+):("[^"]*"|[^\s"]+)|"([^"]*)"|(\S+)')
_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f\u0900-\u0dff])*")
_COMPARISON = re.compile(r"(<=|>=|<|>|=)?(.*)")
_LABELS = {"tag": "tag", "domain": "domain", "entity": "entity", "by": "origin"}
_SERVED = f"n.state IN {one_of(SERVED)}"
_IS = {
    "served": _SERVED,
    "retired": f"n.state IN {one_of(RETIRED)}",
    "stale": f"{_SERVED} AND n.stale_at <= {{now}}",
    "due": f"{_SERVED} AND n.due_at <= {{now}} AND n.stale_at > {{now}}",
    "fresh": f"{_SERVED} AND n.due_at > {{now}}",
    "unknown": f"{_SERVED} AND n.due_at IS NULL",
    "reviewed": "n.reviewed IS NOT NULL",
    "unreviewed": "n.reviewed IS NULL",
}
FILTERS = (
    "state",
    "type",
    "format",
    "path",
    "is",
    "confidence",
    "effective",
    "expires",
    *_LABELS,
)
_RANK = "bm25(texts, 6, 3, 1)"


class Query(Struct):
    phrases: list[str] = []
    unfinished: bool = False  # the last word may be the start of one
    conditions: list[str] = []  # SQL about notes `n`
    parameters: list[object] = []


class Search:
    def __init__(self, index: Index, settings: Settings, now: float) -> None:
        self._index, self._settings, self._now = index, settings, now

    def parse(self, text: str) -> Query:
        query = Query()
        for match in _TOKEN.finditer(text.encode(errors="replace").decode()):
            negated, name, value, quoted, _ = match.groups()
            if name in FILTERS:
                condition, *parameters = self._filter(name, value.strip('"'))
                query.conditions.append(
                    f"({condition}) IS NOT TRUE" if negated else f"({condition})"
                )
                query.parameters += parameters
            elif words := _WORD.findall(searchable(match[0])):
                query.phrases.append(" ".join(words))
                query.unfinished = quoted is None and len(words[-1]) > 2
        return query

    def _filter(self, name: str, value: str) -> tuple[object, ...]:
        word = fold(value)
        if name in _LABELS:
            return (
                "n.id IN (SELECT note FROM labels WHERE kind = ? AND value = ?)",
                _LABELS[name],
                word.lstrip("#"),
            )
        if name == "is":
            return (_IS[_one_of(name, word, _IS)].format(now=self._now),)
        if name == "state":
            return "n.state = ?", _one_of(name, word, [state.value for state in State])
        if name == "path":
            return "instr(lower(n.path), lower(?))", value
        if name in ("type", "format"):
            return f"n.{name} = ?", word
        return self._comparison(name, value)

    def _comparison(self, name: str, value: str) -> tuple[object, ...]:
        match = _COMPARISON.fullmatch(value)
        assert match  # both parts are optional
        try:
            number = values.days(match[2]) if name == "expires" else values.share(match[2])
        except ValueError as error:
            raise Refused(f"{name}:{value} is no filter: {error}") from None
        self.allow_effective()
        measure = {
            "confidence": "n.confidence",
            "effective": "effective(n.confidence, n.decays_from)",
            "expires": f"CASE WHEN n.stale_at > {self._now} THEN CAST((n.stale_at - {self._now}) / "
            f"{DAY} AS INT) END",
        }[name]
        return f"{measure} {match[1] or '='} ?", number

    def allow_effective(self) -> None:
        """Let SQL ask for `effective(confidence, decays_from)`."""
        now, bank = self._now, self._settings.bank
        self._index.db.connection.create_function(
            "effective", 2, lambda stored, since: stored and decayed(stored, since, now, bank)
        )

    def narrowing(self, text: str) -> tuple[str, tuple[object, ...]]:
        """The query as an SQL condition about notes `n`."""
        query = self.parse(text)
        if query.phrases:
            query.conditions.append("n.id IN (SELECT rowid FROM texts WHERE texts MATCH ?)")
            query.parameters.append(_all_of(query))
        return " AND ".join(query.conditions) or "1", tuple(query.parameters)

    def find(self, text: str, most: int) -> list[Hit]:
        """The notes with all of the words, or, failing that, with titles spelled nearly so."""
        query = self.parse(text)
        if not query.phrases:
            if not query.conditions:
                return []
            rows = self._index.db.run(
                "SELECT path, title, state FROM notes n WHERE "
                f"{' AND '.join(query.conditions)} ORDER BY path LIMIT ?",
                *query.parameters,
                most,
            )
            return [Hit(path, title, State(state), 0) for path, title, state in rows]
        return self._matching(_all_of(query), query, most) or self._matching(
            self._respelled(query), query, most
        )

    def related(self, prose: str, filters: str, most: int) -> list[Hit]:
        """The notes that best match any of the words of a task, in any of their endings."""
        import Stemmer

        words = list(dict.fromkeys(keywords(prose.encode(errors="replace").decode())))[:40]
        stems = Stemmer.Stemmer("english").stemWords(words)
        terms = (
            f'"{searchable(word)}"' if len(start) < 3 or not word.isascii() else f'"{start}"*'
            for word, stem in zip(words, stems, strict=True)
            for start in [stem if word.startswith(stem) and not stem.endswith("i") else stem[:-1]]
        )
        return (
            self._matching(" OR ".join(dict.fromkeys(terms)), self.parse(filters), most)
            if words
            else []
        )

    def _matching(self, expression: str, query: Query, most: int) -> list[Hit]:
        wanted = " AND ".join(query.conditions)
        join = f"CROSS JOIN notes n ON n.id = texts.rowid AND {wanted}" if wanted else ""
        rows = self._index.db.run(
            f"""SELECT path, title, state, -rank FROM (
                SELECT texts.rowid AS id, {_RANK} AS rank FROM texts {join}
                WHERE texts MATCH ? ORDER BY 2 LIMIT ?
            ) JOIN notes USING (id) ORDER BY rank, path""",
            *query.parameters,
            expression,
            most,
        )
        return [
            Hit(path, title, State(state), float(f"{score:.4g}"))
            for path, title, state, score in rows
        ]

    def _respelled(self, query: Query) -> str:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        choices = []
        for word in fold(" ".join(query.phrases)).split()[:12]:
            slips = (len(word) > 3) + (len(word) > 7) if word.isalpha() else 0
            known = (
                self._index.db.column(
                    "SELECT word FROM title_words WHERE abs(length(word) - ?) <= ?",
                    len(word),
                    slips,
                )
                if slips
                else []
            )
            near = process.extract(word, known, scorer=OSA.distance, score_cutoff=slips, limit=4)
            choices.append(
                "(" + " OR ".join([f'"{word}"', *(f'title: "{one[0]}"' for one in near)]) + ")"
            )
        return " AND ".join(choices)


def _all_of(query: Query) -> str:
    phrases = [f'"{phrase}"' for phrase in query.phrases]
    if query.unfinished:
        phrases[-1] += "*"
    return " AND ".join(phrases)


def _one_of(name: str, word: str, valid: Collection[str]) -> str:
    if word not in valid:
        raise Refused(f"{name}:{word} is no filter. {suggestion(word, valid)}")
    return word
