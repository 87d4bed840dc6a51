"""The quick reading of text that every note gets: its content words, as stable numbers."""

import re
from itertools import chain
from zlib import crc32

from curator.review.detect.lexicon import FUNCTION_WORDS, meaning
from curator.review.detect.values import VALUE_WORDS

# Link targets, footnote marks and tags are not part of what a sentence says.
MARKUP = re.compile(r"\]\([^()\s]{0,500}\)|\[\^[^\[\]]{0,80}\]|</?[a-z][^<>]{0,200}>")
_WORD = re.compile(r"[^\W\d_][^\W_]*")
_MOST_REMEMBERED = 1 << 17


def term_id(term: str) -> int:
    return crc32(term.encode(errors="replace"))


class _TermsByChunk(dict[str, tuple[int, ...]]):
    """Remembers the terms in each run of non-space characters, which saves a regex a word."""

    def __missing__(self, chunk: str) -> tuple[int, ...]:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        terms = self[chunk] = tuple(
            term_id(meaning(word)[0])
            for word in _WORD.findall(chunk.lower())
            if word not in FUNCTION_WORDS and word not in VALUE_WORDS
        )
        return terms


_terms_by_chunk = _TermsByChunk()


def stems_of(text: str) -> set[tuple[str, bool]]:
    """Every word of a text, function words too, with opposites kept apart."""
    return {meaning(word) for word in _WORD.findall(text.lower()) if len(word) > 2}


def terms_of(text: str) -> list[int]:
    """The content words of a text in order, without its values."""
    if "]" in text or "<" in text:
        text = MARKUP.sub(" ", text)
    return list(chain.from_iterable(map(_terms_by_chunk.__getitem__, text.split())))
