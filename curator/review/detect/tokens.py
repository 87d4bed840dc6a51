"""The close reading of a sentence, for the few that resemble a sentence of another note."""

import re
from dataclasses import dataclass
from functools import lru_cache

from curator.review.detect import lexicon
from curator.review.detect.terms import MARKUP
from curator.review.detect.values import Value, find_values

_CONTRACTION = re.compile(r"\b(?:(can)['’]t|(won)['’]t|(\w+)n['’]t)\b", re.IGNORECASE)
_NEGATION_REACH = 2  # content words
_PIECE = re.compile(r"[^\W_]+|[,;:()|—]")
_IDENTIFIER = re.compile(r"`[^`]+`|(?<!\S)\S*?\w[/_@.]\w\S*")


@dataclass(frozen=True, slots=True)
class Token:
    """A content word or a value, with the function words that lead up to it."""

    term: str  # of a value: its dimension
    start: int
    end: int
    lead: tuple[str, ...]
    value: Value | None = None
    is_name: bool = False
    is_code: bool = False
    is_opposite: bool = False  # "forbid", whose term is "allow"
    negation: str = ""  # the word that denies this token
    after_verb: bool = False

    @property
    def is_qualifier(self) -> bool:
        """Whether it says where, when or for whom a claim holds."""
        return not lexicon.QUALIFIERS.isdisjoint(self.lead)


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    tokens: tuple[Token, ...]
    words: frozenset[str]  # as written, in lower case
    has_auxiliary: bool

    @property
    def is_topic(self) -> bool:
        """Whether it names a subject, as "Headcount in 2024" does, and asserts nothing."""
        if self.has_auxiliary or self.text.endswith(".") or not self.tokens:
            return False
        is_gerund = self.text.partition(" ")[0].endswith("ing")
        return is_gerund or not any(token.after_verb for token in self.tokens)

    def quote(self, first: Token, last: Token) -> str:
        """The text from one token to another, widened to whole words."""
        start = self.text.rfind(" ", 0, first.start) + 1
        end = (self.text + " ").index(" ", last.end)
        return self.text[start:end].strip('`*_"“”()[],.;:|')


@lru_cache(maxsize=4096)
def parse(written: str) -> Sentence:
    text = _CONTRACTION.sub(_spell_out, MARKUP.sub(" ", written))
    pieces = list(_PIECE.finditer(text))
    words = frozenset(piece[0].lower() for piece in pieces)
    has_auxiliary = not words.isdisjoint(lexicon.AUXILIARIES)
    code = [match.span() for match in _IDENTIFIER.finditer(text)]
    values = find_values(text)[::-1]

    tokens: list[Token] = []
    lead: list[str] = []
    negation, reach, after_verb, consumed = "", 0, False, 0
    for position, piece in enumerate(pieces):
        word = piece[0].lower()
        while values and values[-1].start < piece.end():
            value = values.pop()
            term = "#" + ("number" if value.is_bare else value.dimension)
            span = value.start, value.end
            tokens.append(
                Token(term, *span, tuple(lead), value, negation=negation, after_verb=after_verb)
            )
            lead, consumed = [], value.end
        if piece.start() < consumed:
            continue
        is_label = position > 0 and piece[0] == "A"
        if not word.isalnum() or (word in lexicon.FUNCTION_WORDS and not is_label):
            lead.append(word)
            after_verb = after_verb or word in lexicon.AUXILIARIES or word == ":"
            if word in lexicon.NEGATIONS:
                negation, reach = word, 1 if word == "non" else _NEGATION_REACH
            elif not word.isalnum() or (word in lexicon.CONJUNCTIONS and word != "or"):
                negation = ""
            continue
        term, is_opposite = lexicon.meaning(word)
        is_code = any(start <= piece.start() < end for start, end in code)
        is_name = is_code or _is_name(pieces, position)
        tokens.append(
            Token(
                term,
                *piece.span(),
                tuple(lead),
                is_name=is_name,
                is_code=is_code,
                is_opposite=is_opposite,
                negation=negation,
                after_verb=after_verb,
            )
        )
        # With no auxiliary to go by, the first inflected word after the start stands for the verb.
        if not has_auxiliary and not is_name and len(tokens) > 1 and word.endswith(("s", "ed")):
            after_verb = True
        reach -= 1
        if not reach:
            negation = ""
        lead = []
    return Sentence(text, tuple(tokens), words, has_auxiliary)


def _spell_out(contraction: re.Match[str]) -> str:
    return f"{'will' if contraction[2] else contraction[1] or contraction[3]} not"


def _is_name(pieces: list[re.Match[str]], position: int) -> bool:
    word = pieces[position][0]
    if not word.isalpha() or word[1:] != word[1:].lower():
        return True
    if position == 0:  # a capital proves nothing here, unless the next word has one too
        return word[0].isupper() and len(pieces) > 1 and pieces[1][0].istitle()
    return word[0].isupper()
