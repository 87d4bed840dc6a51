"""Numbers, amounts, dates and versions, read so that equal values in other units agree."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

_DAY = 86400
_UNIT_TABLE: dict[str, dict[str, float]] = {
    "duration": {
        "ms millisecond": 0.001,
        "s sec second": 1,
        "min minute": 60,
        "h hr hour": 3600,
        "d day night": _DAY,
        "week wk": 7 * _DAY,
        "fortnight": 14 * _DAY,
        "month": 30 * _DAY,
        "quarter": 90 * _DAY,
        "year yr": 360 * _DAY,
    },
    "size": {
        "byte": 1,
        "kb kib kilobyte": 2**10,
        "mb mib mi megabyte": 2**20,
        "gb gib gi gigabyte": 2**30,
        "tb tib terabyte": 2**40,
    },
    "length": {
        "mm millimetre millimeter": 0.001,
        "cm centimetre centimeter": 0.01,
        "m metre meter": 1,
        "km kilometre kilometer": 1000,
        "inch inches": 0.0254,
        "ft foot feet": 0.3048,
        "mile": 1609.344,
    },
    "mass": {"mg": 0.001, "g gram": 1, "kg kilo kilogram": 1000, "tonne": 1e6, "lb": 453.592},
    "volume": {"ml": 0.001, "l litre liter": 1},
    "share": {"% percent": 1},
    "dollars": {"$ dollar usd": 1},
    "euros": {"€ euro eur": 1},
    "pounds": {"£ pound gbp": 1, "pence": 0.01},
    "temperature": {"c °c celsius degree f °f fahrenheit": 1},
}
_UNITS = {
    form: (dimension, factor)
    for dimension, units in _UNIT_TABLE.items()
    for names, factor in units.items()
    for name in names.split()
    for form in ([name, name + "s"] if len(name) > 1 and name != "ms" else [name])
}
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    " fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINAL_NAMES = "first second third fourth fifth sixth seventh eighth ninth tenth"
_NUMBERS = (
    {word: number for number, word in enumerate(_SMALL.split())}
    | {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
    | {"single": 1, "twice": 2, "dozen": 12}
)
_ORDINALS = {word: number for number, word in enumerate(_ORDINAL_NAMES.split(), 1)}
_SCALES = {"hundred": 1e2, "k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9, "bn": 1e9}
_PERIODS = {
    "hourly": "hour",
    "daily": "day",
    "nightly": "day",
    "weekly": "week",
    "fortnightly": "fortnight",
    "monthly": "month",
    "quarterly": "quarter",
    "yearly": "year",
    "annual": "year",
    "annually": "year",
}
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    form: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for form in (name, name[:3])
}
_WEEKDAY_NAMES = "monday tuesday wednesday thursday friday saturday sunday"
_WEEKDAYS = {name: number for number, name in enumerate(_WEEKDAY_NAMES.split())}
_NAMED_HOURS = {"noon": 12, "midday": 12, "midnight": 0}

VALUE_WORDS = frozenset(
    [*_NUMBERS, *_SCALES, *_PERIODS, *_MONTHS, *_WEEKDAYS, *_NAMED_HOURS]
    + [day + "s" for day in _WEEKDAYS]
    + [unit for unit, (dimension, _) in _UNITS.items() if dimension in ("duration", "size")]
)


def _any_of(*names: str) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


_TIME_UNIT = "second|minute|hour|day|night|week|fortnight|month|quarter|year"
_NUMBER_WORD = _any_of(*_NUMBERS)
_VALUE = re.compile(
    rf"""(?<![\w.])(?:
      (?P<iso>\d{{4}}-\d\d-\d\d)(?:T[\d:.]+Z?)?
    | (?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::\d\d)?|(?=\s?[ap]\.?m\b))(?:\s?(?P<half>[ap])\.?m)?
    | (?P<version>v\d{{1,9}}(?:\.\d{{1,9}})*|\d{{1,9}}(?:\.\d{{1,9}}){{2,}})
    | (?P<nth>\d{{1,9}})(?:st|nd|rd|th)
    | (?P<currency>[$€£])?
      (?P<number>(?:(?<!\S)[-−])?\d{{1,18}}(?:,\d{{3}}){{0,5}}(?:\.\d{{1,18}})?
        |(?:{_NUMBER_WORD})(?:-(?:{_NUMBER_WORD}))?\b)
      (?:\s?(?P<scale>{_any_of(*_SCALES)})\b)?
      (?:[\s-]?(?P<unit>{_any_of(*_UNITS)}))?
    | (?P<lead>every|each|per|an?|half(?:\san?)?)[\s-](?P<period>{_TIME_UNIT})
    | (?P<word>{_any_of(*_PERIODS, *_ORDINALS, *_NAMED_HOURS, *_MONTHS)})
    | (?P<weekday>{_any_of(*_WEEKDAYS)})s?
    )(?!\w)""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_DAY_BEFORE_MONTH = re.compile(rf"\s(?:of\s)?(?:{_any_of(*_MONTHS)})\b", re.IGNORECASE)
_RATE_GAP = re.compile(r"\s(?:\w+\s){0,2}")


class Value(NamedTuple):
    dimension: str
    amount: float | str  # in the dimension's base unit; a version stays text
    start: int
    end: int

    def agrees_with(self, other: "Value") -> bool:
        if self.dimension != other.dimension and not (self.is_bare and other.is_bare):
            return False
        if isinstance(self.amount, str) or isinstance(other.amount, str):
            return _as_version(self.amount) == _as_version(other.amount)
        return math.isclose(self.amount, other.amount, rel_tol=self._tolerance(other))

    @property
    def is_bare(self) -> bool:
        """Whether it was written with no unit, so that its dimension is a guess."""
        return self.dimension in ("number", "year", "version", "day", "ordinal")

    def _tolerance(self, other: "Value") -> float:
        # A year is 360 or 365 days, and a gigabyte 1000 or 1024 megabytes.
        amounts = {self.amount, other.amount}
        if self.dimension == "duration" and 360 * _DAY in amounts:
            return 0.015
        if self.dimension == "size" and any(map(_is_in_thousands, amounts)):
            return 0.024
        return 1e-9


def _is_in_thousands(size: float | str) -> bool:
    """Whether a size was written like "2000 MB", which may well stand for 2 GB."""
    written = float(size)
    while written >= 1024 and written % 1024 == 0:
        written /= 1024
    return written % 1000 == 0


def _as_version(amount: float | str) -> str:
    return (amount if isinstance(amount, str) else f"{amount:g}").removesuffix(".0")


def find_values(text: str) -> list[Value]:
    """The values of a sentence, in order. A date gives a value for each of its parts."""
    values: list[Value] = []
    for match in _VALUE.finditer(text):
        previous = values[-1] if values else None
        for dimension, amount in _read(match, previous):
            value = Value(dimension, amount, *match.span())
            if previous and match["period"] and (rate := _as_rate(previous, value, text)):
                values[-1] = rate
            else:
                values.append(value)
    return values


def _as_rate(count: Value, period: Value, text: str) -> Value | None:
    if count.dimension == "number" and _RATE_GAP.fullmatch(text, count.end, period.start):
        return count._replace(dimension="rate", amount=float(count.amount) / float(period.amount))
    return None


def _read(match: re.Match[str], previous: Value | None) -> Iterator[tuple[str, float | str]]:
    if iso := match["iso"]:
        yield from zip(("year", "month", "day"), map(int, iso.split("-")), strict=True)
    elif match["hour"]:
        hour = int(match["hour"])
        if half := match["half"]:
            hour = hour % 12 + (12 if half.lower() == "p" else 0)
        yield "clock", hour * 60 + int(match["minute"] or 0)
    elif version := match["version"]:
        yield "version", version.lstrip("vV")
    elif nth := match["nth"]:
        yield "day" if _is_day(match, previous) else "ordinal", int(nth)
    elif match["number"]:
        yield _read_amount(match, previous)
    elif period := match["period"]:
        share = 0.5 if match["lead"].lower().startswith("half") else 1
        yield "duration", share * _UNITS[period.lower()][1]
    elif weekday := match["weekday"]:
        yield "weekday", _WEEKDAYS[weekday.lower()]
    else:
        yield from _read_word(match)


def _read_word(match: re.Match[str]) -> Iterator[tuple[str, float]]:
    word = match["word"].lower()
    if word in _PERIODS:
        yield _UNITS[_PERIODS[word]]
    elif word in _ORDINALS:
        yield "ordinal", _ORDINALS[word]
    elif word in _NAMED_HOURS:
        yield "clock", _NAMED_HOURS[word] * 60
    elif match["word"].istitle():  # "may" and "march" are verbs
        yield "month", _MONTHS[word]


def _read_amount(match: re.Match[str], previous: Value | None) -> tuple[str, float | str]:
    written = match["number"].lower()
    if written[0].isalpha():
        amount = float(sum(_NUMBERS[part] for part in written.split("-")))
    else:
        amount = float(written.replace(",", "").replace("−", "-"))
    amount *= _SCALES.get((match["scale"] or "").lower(), 1)
    unit = (match["unit"] or "").lower()
    if match["currency"]:
        return _UNITS[match["currency"]][0], amount * (1e6 if unit == "m" else 1)
    if unit in ("f", "°f", "fahrenheit"):
        return "temperature", (amount - 32) / 1.8
    if unit:
        dimension, factor = _UNITS[unit]
        return dimension, amount * factor
    if written.isdigit() and 1000 < amount < 2100 and not match["scale"]:
        return "year", amount
    if amount <= 31 and _is_day(match, previous):
        return "day", amount
    if "." in written and written.endswith("0") and not written.endswith((".0", ".00")):
        return "version", written  # 3.10 is not 3.1
    return "number", amount


def _is_day(match: re.Match[str], previous: Value | None) -> bool:
    if previous and previous.dimension == "month" and previous.end + 1 == match.start():
        return True
    return bool(_DAY_BEFORE_MONTH.match(match.string, match.end()))
