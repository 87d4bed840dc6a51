"""Numbers, dates and lists as people spell them. Each raises ValueError to say why it cannot."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from curator.notes.yaml import Value

_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)[/. -]+(\d\d?)[/., -]+(\d{4}|\d\d)(?![\d:])")
_DAYS = re.compile(r"p?(\d{1,6})(?:\.0+)?[ -]?(d|days?|w|wks?|weeks?|mo|months?|y|yrs?|years?)?")
_REMARK = re.compile(r"\s+\([^()]*\)$|\s*#.*")
_THOUSANDS = re.compile(r"(?<=\d)[,_ ](?=\d{3}\b)")
_DATE_MARKS = str.maketrans("–—‑−年月", "------", "日")
_UNIT_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
_SEPARATOR = re.compile(r"[,;](?![^\[]{0,400}\]\])|\s(?=#)")


def _bare(text: str) -> str:
    """A value without what people put around one: `“0.8”`, `~0.8`, `0.8 (high)`, `0.8,`."""
    return _REMARK.sub("", text[:200]).lstrip("[“‘\"'~≈+ ").rstrip("]”’\"',;. ")


@lru_cache(maxsize=4096)
def moment(text: str) -> float:
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError:
        parsed = _spelled_otherwise(_bare(text).translate(_DATE_MARKS))
    if not 1000 <= parsed.year < 9000:
        raise ValueError("its year is out of range")
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()


def _spelled_otherwise(text: str) -> datetime:
    from dateutil import parser

    if re.fullmatch(r"\d{10}(?:\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    numeric = _NUMERIC_DATE.search(text)
    if numeric and (len(numeric[3]) == 2 or 13 > int(numeric[1]) != int(numeric[2]) < 13):
        raise ValueError("it is ambiguous: write it as YYYY-MM-DD")
    if len(text) > 64 or re.match(r"\d{4}[-/.](?:1[3-9]|[2-9]\d)", text):
        raise ValueError("it is no date")
    try:
        # Two defaults expose a part that the text leaves out and the parser would invent.
        one, other = (
            parser.parse(text, default=default, tzinfos=lambda _, offset: offset or 0)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError):
        raise ValueError("it is no date") from None
    if one != other:
        raise ValueError("it is not a whole date")
    return one


@lru_cache(maxsize=1024)
def share(text: str) -> float:
    """A number from 0 to 1: `0.85`, `0,85`, `85%` or `17/20`."""
    text = re.sub(r"(?i)per ?cent$|％$", "%", _bare(text))
    digits, slash, whole = text.replace(",", ".").removesuffix("%").partition("/")
    try:
        number = float(digits) / (float(whole) if slash else 100 if text.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        raise ValueError("it is not a number from 0 to 1") from None
    if not 0 <= number <= 1:
        raise ValueError("it is out of range (0 to 1)")
    return round(number, 10)


@lru_cache(maxsize=256)
def days(text: str) -> int:
    match = _DAYS.fullmatch(_THOUSANDS.sub("", _bare(text).lower()))
    if not match:
        raise ValueError("it is not a number of days from 0 up")
    return int(match[1]) * _UNIT_DAYS[(match[2] or "d")[0]]


@lru_cache(maxsize=256)
def count(text: str) -> int:
    match = re.fullmatch(r"(\d{1,9})(?:\.0+)? ?(?:x|times?)?", _THOUSANDS.sub("", _bare(text)))
    if not match:
        raise ValueError("it is not a whole number from 0 up")
    return int(match[1])


def texts(value: Value) -> tuple[str, ...]:
    """A list's items, or the items of a line such as `bread, rye`."""
    if isinstance(value, str):
        return tuple(item for part in _SEPARATOR.split(value) if (item := part.strip()))
    if isinstance(value, list):
        return tuple([item for item in value if item and isinstance(item, str)])
    return ()


def references(value: Value) -> tuple[str, ...]:
    """Like `texts`, but a comma in one path, or among Markdown links, parts nothing."""
    if isinstance(value, str) and ("](" in value or value.find(".md") == len(value) - 3 > 0):
        return (value,)
    return texts(value)


def mappings(value: Value) -> list[dict[str, Value]]:
    """A list of mappings, where one may also stand alone."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, dict)]


def text_in(mapping: Value, key: str) -> str:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value if isinstance(value, str) else ""
