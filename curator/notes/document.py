"""Take a note's text apart, and read its frontmatter."""

import re

from msgspec import Struct

from curator.model.note import Problem
from curator.notes import frontmatter, limits, slips, spans, yaml
from curator.notes.limits import Unreadable
from curator.notes.markdown import without_code
from curator.notes.spans import NOTE_KEY, Span
from curator.notes.yaml import Value

BOM = "\ufeff"
_MERGE_MARKERS = re.compile(r"^<{7}(?: .*)?\r?$", re.MULTILINE)
_ANY_MERGE_MARKER = re.compile(r"^(?:<{7}|={7}|>{7})", re.MULTILINE)
_UNMERGED = "it holds the markers of an unfinished merge conflict"
_DRESSED_STATUS = re.compile(r"^(?:[^\w\s]\S* ?)?status\W*[:=]", re.IGNORECASE | re.MULTILINE)
_PROSE = re.compile(r"\n[ \t\r]*\n(?:#.*\n|[ \t\r]*\n)*+[^\s#\-\]}]")
_READ_KEY = re.compile(NOTE_KEY)


class Document(Struct, gc=False):
    """A note's text, taken apart. The frontmatter block is `text[start:end]`."""

    text: str
    body_start: int
    start: int = 0
    end: int = 0
    fields: dict[str, Value] = {}
    cut: list[Span] | None = []  # None while an ordinary block has not needed cutting
    problems: list[Problem] = []
    misplaced: bool = False  # fenced, or not at the very top, so other tools miss it

    @property
    def body(self) -> str:
        return self.text[self.body_start :]

    @property
    def block(self) -> str:
        return self.text[self.start : self.end]

    @property
    def spans(self) -> list[Span]:
        if self.cut is None:
            self.cut = spans.split(self.block)
        return self.cut

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, self.start + offset) + 1

    def spans_of(self, key: str) -> list[Span]:
        return [span for span in self.spans if span.reading.key == key]

    def line_of(self, key: str) -> int:
        if self.cut is None and key in self.fields:
            return self.line_at(f"\n{self.block}".index(f"\n{key}:"))
        return next((self.line_at(span.start) for span in self.spans_of(key)), 1)

    def lines_of(self, span: Span) -> str:
        return self.text[self.start + span.start : self.start + span.end]

    def as_typed(self, key: str) -> str:
        """The characters after a key's colon, for text that merely looks like a list or map."""
        return " ".join(self.lines_of(self.spans_of(key)[0]).partition(":")[2].split())


def decode(content: bytes) -> str:
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Unreadable("the text is not UTF-8; save it as UTF-8", line) from None
    if "\0" in text:
        raise Unreadable("the file holds NUL bytes, so it is not UTF-8 text; save it as UTF-8")
    return text


def ends_lines_with_cr(text: str) -> bool:
    return "\n" not in text and "\r" in text


def parse(text: str) -> Document:
    if ends_lines_with_cr(text):
        text = text.replace("\r", "\n")
    if "<<<<<<<" in text:
        _refuse_merge_markers(text)
    place = frontmatter.locate(text)
    if place is None:
        if re.match(r"\ufeff?--- *\r(?!\n)", text):
            raise Unreadable("some lines end with a lone carriage return; save it with LF or CRLF")
        document = Document(text, body_start=int(text.startswith(BOM)))
        document.problems += filter(None, [frontmatter.lookalike(text)])
        return document
    if place.end - place.start > limits.FRONTMATTER_CHARACTERS:
        raise Unreadable(f"frontmatter is over {limits.FRONTMATTER_CHARACTERS // 1024} KB")
    document = Document(text, place.body_start, place.start, place.end, misplaced=bool(place.slip))
    if place.slip:
        message = f"frontmatter {place.slip}, so other tools miss it"
        document.problems.append(Problem(1, message, repairable=True))
    _read_keys(document)
    return document


def _refuse_merge_markers(text: str) -> None:
    prose = without_code(text)
    marker = _MERGE_MARKERS.search(prose)
    if marker and "\n>>>>>>>" in prose[marker.end() :]:
        line = prose.count("\n", 0, marker.start()) + 1
        raise Unreadable(_UNMERGED, line)


def _read_keys(document: Document) -> None:
    block, fields = document.block, document.fields
    if whole := spans.read_whole(block):
        document.fields, document.cut = whole, None
        return
    if block.lstrip().startswith("{"):
        fields.update(_one_mapping(block))
        return
    document.cut = spans.split(block)
    for span in document.spans:
        key, value, _, fault, lost = span.reading
        if fault:
            _faulty(document, span, fault)
        if key in fields:
            _repeated(document, span)
        elif not lost:
            fields[key] = value
    if "\n " in block or block[:1] == " ":
        _report_indented_keys(document)


def _faulty(document: Document, span: Span, fault: str) -> None:
    key, lost = span.reading.key, span.reading.lost
    if marker := _ANY_MERGE_MARKER.search(document.block):
        raise Unreadable(_UNMERGED, document.line_at(marker.start()))
    if _PROSE.search(document.lines_of(span)) and not _keys_follow(document, span):
        raise Unreadable("frontmatter runs into the text: a closing --- is missing")
    message = f"{key or 'frontmatter'} is not valid YAML: {fault}"
    holds_status = key in ("status", "review_status") or _DRESSED_STATUS.search(
        document.lines_of(span)
    )
    if lost and holds_status:  # without it, a draft would read as live
        raise Unreadable(message, document.line_at(span.start))
    _report(document, span, message, repairable=not lost)


def _keys_follow(document: Document, span: Span) -> bool:
    """Whether paragraphs in a span are one long value, since a note's usual keys go on after it."""
    later = (other for other in document.spans if other.start > span.start)
    return any(_READ_KEY.fullmatch(other.reading.key) for other in later)


def _one_mapping(block: str) -> dict[str, Value]:
    try:
        mapping = yaml.load(block)
    except yaml.Invalid as error:
        raise Unreadable(f"frontmatter is not valid YAML: {error}", 2) from None
    pairs = mapping.items() if isinstance(mapping, dict) else ()
    return {spans.canonical(key): value for key, value in pairs}


def _report_indented_keys(document: Document) -> None:
    block = document.block
    if indented := [span for span in document.spans if block[span.start] == " "]:
        margin = spans.indent_of(block)  # a block that is indented as a whole is valid
        for span in indented:
            if block.startswith(f"{margin} ", span.start) and not span.reading.lost:
                message = f"{span.reading.key} is indented by mistake"
                _report(document, span, message, repairable=True)


def _repeated(document: Document, span: Span) -> None:
    key, value = span.reading[:2]
    first = document.spans_of(key)[0]
    same_spelling = spelling(document, first) == spelling(document, span)
    if value == document.fields[key]:
        if same_spelling:
            _report(document, span, f"{key} is repeated with the same value", repairable=True)
    elif same_spelling or _READ_KEY.fullmatch(key):
        raise Unreadable(
            f"{key} is repeated with another value (a duplicate key; keep one)",
            document.line_at(span.start),
        )


def spelling(document: Document, span: Span) -> str:
    """The key of a span as the file spells it."""
    head = slips.KEY.match(document.lines_of(span))
    return (head[2] or head[4]) if head else ""


def _report(document: Document, span: Span, message: str, *, repairable: bool) -> None:
    if len(document.problems) >= limits.FAULTS:
        raise Unreadable(f"frontmatter has more than {limits.FAULTS} faults")
    document.problems.append(Problem(document.line_at(span.start), message, repairable))
