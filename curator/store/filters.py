"""A query's `name:value` filters, each as an SQL condition about notes `n`."""

import math
import re
import sqlite3
from collections.abc import Callable, Collection
from datetime import date

from curator.model.errors import Refused
from curator.model.note import RETIRED, SERVED, WAITING, State
from curator.model.settings import Settings
from curator.model.time import DAY
from curator.model.words import fold, suggestion
from curator.notes import values
from curator.store.database import Database, one_of

QUOTED = '"(?:[^"]|"")*"'
_COMPARISON = re.compile(r"(<=|>=|<|>|=)?(.*)", re.DOTALL)
_LABELS = {"tag": "tag", "domain": "domain", "entity": "entity", "by": "origin"}
_SERVED = f"n.state IN {one_of(SERVED)}"
_IS = {
    "served": _SERVED,
    "waiting": f"n.state IN {one_of(WAITING)}",
    "retired": f"n.state IN {one_of(RETIRED)}",
    "stale": f"{_SERVED} AND n.stale_at <= {{now}}",
    "due": f"{_SERVED} AND n.due_at <= {{now}} AND n.stale_at > {{now}}",
    "fresh": f"{_SERVED} AND n.due_at > {{now}}",
    "unknown": f"{_SERVED} AND n.due_at IS NULL",
    "reviewed": "n.reviewed IS NOT NULL",
    "unreviewed": "n.reviewed IS NULL",
    "judged": f"n.state = '{State.REJECTED}' OR n.reviewed IS NOT NULL"
    f" AND n.state IN {one_of({*SERVED, State.RECORD})}",
}
_HAS = {
    **{
        kind: f"n.id IN (SELECT note FROM labels WHERE kind = '{kind}')"
        for kind in ("tag", "domain", "entity")
    },
    "confidence": "n.confidence IS NOT NULL",
    "date": "n.created IS NOT NULL",
}


def _day_number(text: str) -> int:
    try:
        return (date.fromisoformat(text) - date(1970, 1, 1)).days
    except ValueError:
        raise ValueError(f"{text!r} is not a date like 2027-01-02") from None


def _whole_days(seconds: str) -> str:
    return f"CAST(({seconds}) / {DAY} AS INT)"


# What each comparison measures, and how its value is read.
_MEASURES: dict[str, tuple[str, Callable[[str], float]]] = {
    "confidence": ("n.confidence", values.share),
    # `trust.decayed` in SQL: a call into Python for each note would hold up the app's keys.
    "effective": (
        "n.confidence * CASE WHEN n.decays_from < {now}"
        f" THEN pow({{decay}}, {_whole_days('{now} - n.decays_from')}) ELSE 1 END",
        values.share,
    ),
    "expires": (
        f"CASE WHEN n.stale_at > {{now}} THEN {_whole_days('n.stale_at - {now}')} END",
        values.days,
    ),
    "age": (f"{_whole_days('{now}')} - {_whole_days('n.created')}", values.days),
    "created": (_whole_days("n.created"), _day_number),
    "reviewed": (_whole_days("n.reviewed"), _day_number),
}
NAMES = frozenset(("state", "type", "format", "path", "is", "has", *_MEASURES, *_LABELS))


def quoted(value: str) -> str:
    """A value as a query must spell it."""
    return value if re.fullmatch(r'[^\s"]+', value) else '"{}"'.format(value.replace('"', '""'))


def unquoted(written: str) -> str:
    return written[1:-1].replace('""', '"') if written.startswith('"') else written


class Filters:
    def __init__(self, database: Database, settings: Settings, now: float) -> None:
        self._db = database
        self._constants = {"now": now, "decay": settings.bank.daily_decay}

    def condition(self, name: str, value: str) -> tuple[object, ...]:
        """The SQL for one filter, followed by its parameters."""
        word = fold(value)
        if name in _LABELS:
            labelled = "n.id IN (SELECT note FROM labels WHERE kind = ? AND value = ?)"
            return labelled, _LABELS[name], word.lstrip("#") if name == "tag" else word
        if name in ("is", "has"):
            choices = _IS if name == "is" else _HAS
            return (choices[_chosen(name, word, choices)].format(**self._constants),)
        if name == "state":
            return "n.state = ?", _chosen(name, word, [state.value for state in State])
        if name == "path":
            return "instr(lower(n.path), lower(?)) > 0", value
        if name in ("type", "format"):
            return f"n.{name} = ?", word
        return self._comparison(name, value)

    def _comparison(self, name: str, value: str) -> tuple[object, ...]:
        measure, read = _MEASURES[name]
        match = _COMPARISON.fullmatch(value)
        assert match  # both parts are optional
        try:
            number = read(match[2])
        except ValueError as error:
            raise Refused(f"{name}:{value} is no filter: {error}") from None
        if "pow(" in measure:
            self._provide_pow()
        return f"{measure.format(**self._constants)} {match[1] or '='} ?", number

    def _provide_pow(self) -> None:
        """SQLite may have been built without its mathematical functions."""
        try:
            self._db.value("SELECT pow(1, 1)")
        except sqlite3.OperationalError:
            self._db.connection.create_function("pow", 2, math.pow, deterministic=True)


def _chosen(name: str, word: str, valid: Collection[str]) -> str:
    if word not in valid:
        raise Refused(f"{name}:{word} is no filter. {suggestion(word, valid)}")
    return word
