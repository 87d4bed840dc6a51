"""Small helpers for names and messages."""

import re
import unicodedata
from collections.abc import Iterable

_WORD = re.compile(r"[^\W_]+")
_FILLER = frozenset(
    "a an and are as at be but by can do does for from has have how i if in into is it its no "
    "not of on or our should so that the their then this to was we were what when which will "
    "with you".split()
)
# What a terminal would obey or not show: controls, direction overrides, zero-width and tag
# characters. Joiners stay where they join non-ASCII letters or emoji.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u115f\u1160\u180e\u200b\u200e\u200f\u2028-\u202e"
    "\u2060-\u206f\u3164\ud800-\udfff\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff]"
    "|(?<![^\x00-\x7f])[\u200c\u200d\ufe00-\ufe0e]|(?<=[\u200c\u200d\ufe00-\ufe0f]{2})"
    "[\u200c\u200d\ufe00-\ufe0f]"
)


def fold(name: str) -> str:
    """One spelling for a name in any letter case and Unicode form."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFKC", name).casefold()


def keywords(text: str) -> list[str]:
    return [word for word in _WORD.findall(fold(text)) if word not in _FILLER]


def slug(text: str, most_words: int = 6) -> str:
    return "-".join(keywords(text)[:most_words])[:60].strip("-") or "note"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def listed(names: Iterable[str], most: int = 3) -> str:
    names = list(names)
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def suggestion(wrong: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name."""
    from difflib import get_close_matches

    nearest = get_close_matches(wrong, list(valid), n=1, cutoff=0)
    return f"Did you mean {nearest[0]!r}?" if nearest else ""


def visible(text: str) -> str:
    """The text with a symbol for each character that a terminal would obey or hide."""
    return _UNSEEN.sub(_symbol, text.replace("\r\n", "\n"))


def has_unseen(text: str) -> bool:
    return _UNSEEN.search(text.replace("\r\n", "\n")) is not None


def _symbol(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(0x2400 + code) if code < 0x20 else f"‹U+{code:04X}›"
