"""The clock, and spans of time in words."""

import os
from datetime import UTC, date, datetime

from curator.model.errors import Refused
from curator.model.words import counted

DAY = 86400


def now() -> datetime:
    """The present in the operator's time zone, unless CURATOR_NOW fixes it."""
    fixed = os.environ.get("CURATOR_NOW")
    if not fixed:
        return datetime.now().astimezone()
    try:
        moment = datetime.fromisoformat(fixed)
    except ValueError:
        raise Refused(f"CURATOR_NOW is {fixed!r}, not a time like 2027-01-02T13:00:00Z") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def day_of(seconds: float) -> date:
    """Days are counted in UTC, so that a team agrees on what is stale."""
    return datetime.fromtimestamp(seconds, UTC).date()


def days_between(earlier: float, later: float) -> int:
    return int(later // DAY - earlier // DAY)


def duration(days: int) -> str:
    for unit, length, start in (("year", 365, 730), ("month", 30, 60)):
        if days >= start:
            return counted(days // length, unit)
    return counted(days, "day")


def ago(then: float, present: float) -> str:
    days = days_between(then, present)
    if days < 0:
        return f"in {duration(-days)}"
    return ("today", "yesterday")[days] if days < 2 else f"{duration(days)} ago"
