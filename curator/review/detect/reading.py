"""Reduce a note to the claims it makes."""

import re
from collections.abc import Iterator
from hashlib import blake2b
from itertools import islice

import msgspec
from msgspec import Struct

from curator.model.claims import Passage
from curator.review.detect.blocks import Block, blocks_of, code_of
from curator.review.detect.keys import keys_of
from curator.review.detect.lexicon import PRONOUNS
from curator.review.detect.terms import term_id, terms_of

MOST_CLAIMS = 2000
SHORT_NOTE = 6  # claims
_LONGEST_CLAIM = 600

_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:vs|St|Dr|Mr|Ms|No|Jr)\.)(?<!\.[a-z]\.) +(?=[^a-z\s])"
)
_RECORD_ID = re.compile(r"[A-Z]{1,6}-\d+[:.]?\s+")
_APPLIES_TO = re.compile(r"[*_]{0,3}applies to[*_]{0,3}:[*_]{0,3}\s*(.+)", re.IGNORECASE)
_NOT_ASSERTED_SECTION = re.compile(
    r"\b(?:considered|alternatives?|rejected|pros|cons|out of scope|non-goals?|open questions"
    r"|see also|changelog|table of contents|options? #?(?:\d+|[a-e])\b)"
    r"|^(?:options|references|citations|sources|related|links|history|examples?)$",
    re.IGNORECASE,
)
_NOT_ASSERTED_BLOCK = re.compile(
    r"[*_]{0,3}(?:(?:good|bad|neutral), because|(?:rejected|alternatives?|option \w+)[ \w*]{0,20}:"
    r"|(?:last )?(?:updated|created|date|source|author|status|tags)[*_]{0,3}:)"
    r"|(?:see )?!?\[[^\]]*\]+\S*$"  # a bare link
    r"|[*_]{0,3}\[[^\]]*\]+\S* [-–—] ",  # an entry of an index
    re.IGNORECASE,
)
_SLOT = re.compile(r"\{\{|\{\w+ \w")
_NOTE_ID = re.compile(r"\w+(?:[-_]\w+)+")
_SUMMARY_FOLDER = re.compile(r"(?:^|/)(?:entities|domains)/")
_LOG_PATH = re.compile(
    r"(?:^|/)(?:(?:experiments|journals?|daily|logs|meetings|incidents|sessions|releases)/"
    r"|(?:exp-\d+|\d{4}-\d\d-\d\d)\.md$)",
    re.IGNORECASE,
)
_LOG_TITLE = re.compile(
    r"(?:incident|outage|post-?mortem|meeting|minutes|stand-?up|retro|experiment|trial|session|run)"
    r"\b(?: #?\d|.*\d{4}|.* on \d)|\d{4}-\d\d-\d\d$",
    re.IGNORECASE,
)


class Claim(Struct, frozen=True, array_like=True, gc=False):
    text: str  # verbatim, up to white space
    terms: list[int]
    heading: str = ""  # of its section, unless that is the title
    is_step: bool = False

    @property
    def opens_with_pronoun(self) -> bool:
        return self.text.partition(" ")[0].lower() in PRONOUNS


class Reading(Struct, frozen=True, array_like=True, gc=False):
    """All that the detector keeps of a note."""

    path: str
    scope: str
    digest: bytes
    title: str
    applies_to: str
    claims: list[Claim]
    code: int  # a checksum of its code blocks, or zero
    keys: list[int]

    @property
    def terms(self) -> set[int]:
        return set().union(*[claim.terms for claim in self.claims])

    @property
    def is_long(self) -> bool:
        return len(self.claims) > SHORT_NOTE

    @property
    def is_log(self) -> bool:
        """Whether it records one occasion, which another occasion cannot contradict."""
        return bool(_LOG_PATH.search(self.path) or _LOG_TITLE.match(self.title))


def digest_of(passage: Passage) -> bytes:
    content = passage.scope, passage.statements, passage.body.strip(), passage.applies_to
    return blake2b(msgspec.msgpack.encode(content), digest_size=12).digest()


def read(passage: Passage) -> Reading:
    blocks = list(islice(_asserted(passage), 4 * MOST_CLAIMS))
    stated = [Block(" ".join(statement.split())) for statement in passage.statements]
    title = ""
    if blocks and blocks[0].level and (blocks[0].level == 1 or not stated):
        title = _without_id(blocks[0].text)
        stated.insert(0, Block(blocks.pop(0).text))
    elif stated:
        title = _without_id(stated[0].text)

    applies_to = passage.applies_to
    claims: dict[str, Claim] = {}
    heading = ""
    for block in stated + blocks:
        if block.level:
            heading = _without_id(block.text)[:_LONGEST_CLAIM]
        elif scope := _APPLIES_TO.match(block.text):
            applies_to = applies_to or scope[1]
        elif not _NOT_ASSERTED_BLOCK.match(block.text):
            for text in _SENTENCE_END.split(_without_id(block.text), MOST_CLAIMS):
                if len(claims) < MOST_CLAIMS and _is_claim(text) and (terms := terms_of(text)):
                    claims.setdefault(text, Claim(text, terms, heading, block.is_step))
    return Reading(
        passage.path,
        passage.scope,
        digest_of(passage),
        title[:_LONGEST_CLAIM],
        applies_to,
        list(claims.values()),
        term_id(code_of(passage.body)),
        keys_of(claim.terms for claim in claims.values()),
    )


def _without_id(text: str) -> str:
    return text[record.end() :] if (record := _RECORD_ID.match(text)) else text


def _is_claim(text: str) -> bool:
    """Questions, lead-ins to a list and template slots assert nothing."""
    return (
        len(text) <= _LONGEST_CLAIM
        and not text.endswith(("?", ":", ":**"))
        and not _SLOT.search(text)
    )


def _asserted(passage: Passage) -> Iterator[Block]:
    """The blocks of a note, less rejected options and the copies that a summary embeds."""
    skipped_level = 0
    is_first = True
    for block in blocks_of(passage.body):
        if block.level == 2 and _heads_a_copy(block.text, passage.path):
            return  # a copy has headings of its own, so nothing marks its end
        if block.level and (not skipped_level or block.level <= skipped_level):
            is_title = is_first and block.level == 1
            is_skipped = (
                block.text.lower().startswith("rejected")
                if is_title
                else _NOT_ASSERTED_SECTION.search(block.text)
            )
            skipped_level = block.level if is_skipped else 0
        if not skipped_level:
            yield block
        is_first = False


def _heads_a_copy(heading: str, path: str) -> bool:
    is_summary = heading.startswith("k-") or _SUMMARY_FOLDER.search(path)
    return bool(is_summary and _NOTE_ID.fullmatch(heading))
