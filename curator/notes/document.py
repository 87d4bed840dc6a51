"""Find a note's frontmatter, and read it."""

import re

from msgspec import Struct

from curator.model.note import Problem
from curator.notes import limits, slips, spans, yaml
from curator.notes.limits import Unreadable
from curator.notes.markdown import without_code
from curator.notes.spans import NOTE_KEY, Span
from curator.notes.yaml import Value

BOM = "\ufeff"
_OPENING = re.compile(
    r"\ufeff?(?P<blank>(?:[ \t]*\r?\n)*+)(?P<fence>```+(?P<language>\w*)[ \t]*\r?\n)?"
    r"(?P<dashes>[ \t]*-{3,}[ \t]*\r?\n)?"
)
_CLOSING = re.compile(r"\n(?:-{3,}|\.\.\.)[ \t]*(?:\r?\n|\Z)")
_CLOSING_FENCE = re.compile(r"\n```+[ \t]*(?:\r?\n|\Z)")
_STARTS_WITH_KEY = re.compile(r"(?:[ \t]*(?:#.*)?\r?\n)*+[ \t]*[\w\"'][^\n:：]{0,80}[:：]")
_STARTS_AS_NOTE = re.compile(r"(?:#.*\n)*+[\w-]+:")
_HAS_NOTE_KEY = re.compile(rf"^{NOTE_KEY}:", re.MULTILINE)
_MERGE_MARKERS = re.compile(r"^<{7}(?: .*)?\r?$", re.MULTILINE)


class Document(Struct, gc=False):
    """A note's text, taken apart. The frontmatter block is `text[start:end]`."""

    text: str
    body_start: int
    start: int = 0
    end: int = 0
    fields: dict[str, Value] = {}
    spans: list[Span] = []
    problems: list[Problem] = []
    misplaced: bool = False  # fenced, or not at the very top, so other tools miss it

    @property
    def body(self) -> str:
        return self.text[self.body_start :]

    @property
    def block(self) -> str:
        return self.text[self.start : self.end]

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, self.start + offset) + 1

    def spans_of(self, key: str) -> list[Span]:
        return [span for span in self.spans if span.reading.key == key]

    def line_of(self, key: str) -> int:
        return next((self.line_at(span.start) for span in self.spans_of(key)), 1)

    def as_typed(self, key: str) -> str:
        """The characters after a key's colon, for text that merely looks like a list or map."""
        span = self.spans_of(key)[0]
        return " ".join(self.block[span.start : span.end].partition(":")[2].split())


def decode(content: bytes) -> str:
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Unreadable("the text is not UTF-8; save it as UTF-8", line) from None
    if "\0" in text:
        raise Unreadable("the file holds NUL bytes, so it is not UTF-8 text; save it as UTF-8")
    return text


def parse(text: str) -> Document:
    if "<<<<<<<" in text:
        _refuse_merge_markers(text)
    if re.match(r"\ufeff?--- *\r(?!\n)", text):
        raise Unreadable("lines end with a lone carriage return; save it with LF or CRLF")
    document = _locate(text)
    if document.start:
        if document.end - document.start > limits.FRONTMATTER_CHARACTERS:
            raise Unreadable(f"frontmatter is over {limits.FRONTMATTER_CHARACTERS // 1024} KB")
        _read_keys(document)
    return document


def _refuse_merge_markers(text: str) -> None:
    prose = without_code(text)
    marker = _MERGE_MARKERS.search(prose)
    if marker and "\n>>>>>>>" in prose[marker.end() :]:
        line = prose.count("\n", 0, marker.start()) + 1
        raise Unreadable("it holds the markers of an unfinished merge conflict", line)


def _locate(text: str) -> Document:
    bare = Document(text, body_start=int(text.startswith(BOM)))
    opening = _OPENING.match(text)
    assert opening  # every part of the pattern is optional
    start, fenced, dashed = opening.end(), opening["fence"], opening["dashes"]
    if not dashed and (not fenced or opening["language"].lower() not in ("yaml", "yml")):
        return bare
    closing = (_CLOSING if dashed else _CLOSING_FENCE).search(text, start - 1)
    if not closing:
        if dashed and _STARTS_AS_NOTE.match(text, start):
            raise Unreadable("the frontmatter has no closing --- line")
        return bare
    end, body_start = closing.start() + 1, closing.end()
    block = text[start:end]
    if not dashed and not re.search(r"^(?i:title|id|status|confidence): *\S", block, re.MULTILINE):
        return bare  # the note just opens with a YAML example
    has_content = re.search(r"^[ \t]*[^\s#]", block, re.MULTILINE)
    is_json = block.lstrip().startswith("{")
    if has_content and not (
        _STARTS_WITH_KEY.match(block) or is_json or _HAS_NOTE_KEY.search(block)
    ):
        return bare  # prose between two rules
    if fenced and dashed and (fence := _CLOSING_FENCE.match(text, body_start - 1)):
        body_start = fence.end()
    misplaced = bool(fenced or opening["blank"] or dashed.rstrip() != "---")
    document = Document(text, body_start, start, end, misplaced=misplaced)
    if misplaced:
        where = "is inside a code fence" if fenced else "does not open with --- on the first line"
        document.problems.append(Problem(1, f"frontmatter {where}, so other tools miss it", True))
    return document


def _read_keys(document: Document) -> None:
    block, fields = document.block, document.fields
    if block.lstrip().startswith("{"):
        fields.update(_one_mapping(block))
        return
    document.spans = spans.split(block)
    for span in document.spans:
        key, value, _, fault, lost = span.reading
        if fault:
            _report(document, span, f"{key or 'frontmatter'} is not valid YAML: {fault}", not lost)
        if lost and key in ("status", "review_status"):
            raise Unreadable(f"{key} is not valid YAML: {fault}", document.line_at(span.start))
        if key in fields:
            _repeated(document, span)
        elif not lost:
            fields[key] = value
    if len(document.spans) > 1 and (stray := _indented_key(document)):
        _report(document, stray, f"{stray.reading.key} is indented by mistake", True)


def _one_mapping(block: str) -> dict[str, Value]:
    try:
        mapping = yaml.load(block)
    except yaml.Invalid as error:
        raise Unreadable(f"frontmatter is not valid YAML: {error}", 2) from None
    pairs = mapping.items() if isinstance(mapping, dict) else ()
    return {spans.canonical(key): value for key, value in pairs}


def _indented_key(document: Document) -> Span | None:
    text, start = document.text, document.start
    if text[start + document.spans[0].start] in " \t":
        return None  # the whole block is indented, which is valid
    return next((span for span in document.spans if text[start + span.start] in " \t"), None)


def _repeated(document: Document, span: Span) -> None:
    key, value = span.reading[:2]
    first = document.spans_of(key)[0]
    same_spelling = spelling(document, first) == spelling(document, span)
    if value == document.fields[key]:
        if same_spelling:
            _report(document, span, f"{key} is repeated with the same value", True)
    elif same_spelling or re.fullmatch(rf"{NOTE_KEY}|last_verified|freshness_days", key):
        raise Unreadable(
            f"{key} is repeated with another value (a duplicate key; keep one)",
            document.line_at(span.start),
        )


def spelling(document: Document, span: Span) -> str:
    """The key of a span as the file spells it."""
    head = slips.KEY.match(document.text[document.start + span.start : document.start + span.end])
    return (head[2] or head[4]) if head else ""


def _report(document: Document, span: Span, message: str, repairable: bool) -> None:
    document.problems.append(Problem(document.line_at(span.start), message, repairable))
