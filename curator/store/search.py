"""Full-text search with filters. A query's text reaches SQLite only as a parameter."""

import re
import unicodedata
from collections.abc import Sequence

from msgspec import Struct

from curator.model.found import Hit
from curator.model.note import State
from curator.model.settings import Settings
from curator.model.words import fold, keywords
from curator.store.filters import NAMES, QUOTED, Filters, unquoted
from curator.store.index import Index
from curator.store.rows import searchable

_TOKEN = re.compile(rf'(-?)([a-z]+):({QUOTED}|[^\s"]+)|"([^"]*)"|(\S+)')
_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f\u0900-\u0dff])*")
_RANK = "bm25(texts, 6, 3, 1, 1)"
_MOST_RESPELLED = 12


class Query(Struct):
    phrases: list[str] = []
    unfinished: bool = False  # the last word may be the start of one
    conditions: list[str] = []  # SQL about notes `n`
    parameters: list[object] = []


class Search:
    def __init__(self, index: Index, settings: Settings, now: float) -> None:
        self._index = index
        self._filters = Filters(index.db, settings, now)

    def parse(self, text: str) -> Query:
        query = Query()
        for match in _TOKEN.finditer(text.encode(errors="replace").decode()):
            negated, name, value, quoted, _ = match.groups()
            if name in NAMES:
                condition, *parameters = self._filters.condition(name, unquoted(value))
                query.conditions.append(
                    f"({condition}) IS NOT TRUE" if negated else f"({condition})"
                )
                query.parameters += parameters
            elif words := _WORD.findall(searchable(match[0])):
                query.phrases.append(" ".join(words))
                query.unfinished = quoted is None and len(words[-1]) > 2
        return query

    def narrowing(self, text: str) -> tuple[str, tuple[object, ...]]:
        """The query as an SQL condition about notes `n`."""
        query = self.parse(text)
        if query.phrases:
            query.conditions.append("n.id IN (SELECT rowid FROM texts WHERE texts MATCH ?)")
            query.parameters.append(_all_of(query))
        return " AND ".join(query.conditions) or "1", tuple(query.parameters)

    def counts(self, queries: Sequence[str], among: str) -> list[int]:
        """How many of the notes that match `among` match each query too, in one pass."""
        columns, parameters = self._counting(queries)
        wanted, more = self.narrowing(among)
        sql = f"SELECT {columns} FROM notes n WHERE {wanted}"
        return list(self._index.db.run(sql, *parameters, *more).fetchall()[0])

    def counts_by(self, kind: str, queries: Sequence[str]) -> dict[str, list[int]]:
        """For each label of a kind, how many of its notes match each query."""
        columns, parameters = self._counting(queries)
        rows = self._index.db.run(
            f"""SELECT l.value, {columns} FROM labels l CROSS JOIN notes n ON n.id = l.note
            WHERE l.kind = ? GROUP BY l.value ORDER BY l.value""",
            *parameters,
            kind,
        )
        return {label: counts for label, *counts in rows}

    def _counting(self, queries: Sequence[str]) -> tuple[str, list[object]]:
        parts = list(map(self.narrowing, queries))
        columns = ", ".join(f"count(*) FILTER (WHERE {condition})" for condition, _ in parts)
        return columns, [parameter for _, parameters in parts for parameter in parameters]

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
        """The query with each lone word free to be a near spelling from a title, id or tag."""
        terms = _terms(query)
        for position, phrase in enumerate(query.phrases[:_MOST_RESPELLED]):
            near = (f'{{title labels}}: "{word}"' for word in self._title_words_like(phrase))
            terms[position] = f"({' OR '.join([terms[position], *near])})"
        return " AND ".join(terms)

    def _title_words_like(self, phrase: str) -> list[str]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        word = _unaccented(fold(phrase))
        slips = (len(word) > 3) + (len(word) > 7)
        if not slips or not word.isalpha():
            return []
        known = self._index.db.column(
            "SELECT word FROM title_words WHERE abs(length(word) - ?) <= ?", len(word), slips
        )
        near = process.extract(
            word, known, scorer=OSA.distance, processor=_unaccented, score_cutoff=slips, limit=4
        )
        return [spelling for spelling, _, _ in near]


def _unaccented(word: str) -> str:
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


def _terms(query: Query) -> list[str]:
    terms = [f'"{phrase}"' for phrase in query.phrases]
    if query.unfinished:
        terms[-1] += "*"
    return terms


def _all_of(query: Query) -> str:
    return " AND ".join(_terms(query))
