"""Change a note one key at a time, and prove after each change that nothing else moved."""

import re
from collections.abc import Callable

from curator.model.errors import Refused
from curator.notes import slips, spans, splice, values, yaml
from curator.notes.document import BOM, Document, ends_lines_with_cr, parse, spelling
from curator.notes.limits import Unreadable
from curator.notes.spans import Span, canonical
from curator.notes.yaml import Value

_REFERENCE_KEYS = re.compile(
    r"supersedes|contradicts|(?:superseded|challenged)_by|coexists_with|distinct_from|related"
    r"|depends_on|derived_from|seen_in|retracted_sources"
)


class Editor:
    def __init__(self, text: str, name: str = "the note") -> None:
        self._name = name
        self.document = parse(text)
        self.newline = "\r\n" if self.document.text.partition("\n")[0].endswith("\r") else "\n"
        self._lone_cr = ends_lines_with_cr(text)  # the document has line feeds in their place

    @property
    def text(self) -> str:
        text = self.document.text
        return re.sub(r"\r?\n", "\r", text) if self._lone_cr else text

    @property
    def body(self) -> str:
        return self.document.body

    def get(self, key: str) -> Value:
        return self.document.fields.get(canonical(key))

    def has(self, key: str) -> bool:
        return canonical(key) in self.document.fields

    def items(self, key: str) -> list[Value]:
        """A key's value as a list, whether it is written as one or not."""
        value = self.get(key)
        if isinstance(value, str) and canonical(key) in slips.LIST_KEYS:
            return list(values.texts(value))
        if isinstance(value, str) and _REFERENCE_KEYS.fullmatch(canonical(key)):
            return list(values.references(value))
        return value if isinstance(value, list) else [] if value is None else [value]

    def set(self, key: str, value: object, *, block: bool = False, bare: bool = False) -> None:
        """Set a key. `block` is the style of a new list. `bare` leaves the value alone on its line,
        without quotes or a comment, for readers that go by the line."""
        expected = yaml.textual(value)
        if not self.document.spans_of(canonical(key)):
            indent = spans.indent_of(self.document.block)
            lines = splice.written(yaml.spell(key), value, block=block, indent=indent)
            self._accept(self._with_new_lines(lines), key, expected)
        elif bare:
            self._rewrite(key, expected, lambda old: _bare(old, value))
        elif not self.has(key) or self.get(key) != expected:
            self._rewrite(key, expected, lambda old: splice.replaced(old, value, block=block))

    def set_default(self, key: str, value: object, *, block: bool = False) -> None:
        if not self.get(key):
            self.set(key, value, block=block)

    def set_nested(self, key: str, inner: str, value: object) -> None:
        mapping = self.get(key)
        if not mapping:
            self.set(key, {inner: value})
        elif isinstance(mapping, dict):
            expected = mapping | {inner: yaml.textual(value)}
            self._rewrite(key, expected, lambda old: splice.with_nested(old, inner, value))

    def remove(self, *keys: str) -> None:
        for key in keys:
            if found := self.document.spans_of(canonical(key)):
                self._accept(self._with_spans([(span, None) for span in found]), key, None)

    def add(self, key: str, item: object, *, block: bool = False) -> None:
        """Add to a list, in its own style, unless the item is there."""
        old, items = self.get(key), self.items(key)
        if yaml.textual(item) in items:
            return
        if any(span.reading.lost for span in self.document.spans_of(canonical(key))):
            raise Refused(f"{key} in {self._name} is not valid YAML; edit it first")
        if isinstance(old, list) and (old or not isinstance(item, dict)):
            self._rewrite(key, [*old, yaml.textual(item)], lambda span: splice.appended(span, item))
        elif isinstance(old, str) and len(items) > 1 and canonical(key) in slips.LIST_KEYS:
            self.set(key, f"{old}, {item}")
        else:
            kept = items if isinstance(old, str) else yaml.typed(items)
            self.set(key, [*kept, item], block=block)

    def discard(self, key: str, unwanted: Callable[[Value], bool]) -> None:
        """Remove items from a list, and the key with its last item."""
        items = self.items(key)
        positions = [position for position, item in enumerate(items) if unwanted(item)]
        kept = [item for item in items if not unwanted(item)]
        if not positions:
            return
        if not kept:
            self.remove(key)
        elif isinstance(self.get(key), list):
            self._rewrite(key, kept, lambda span: splice.without_items(span, positions))
        elif len(kept) == 1 or canonical(key) in slips.LIST_KEYS:
            self.set(key, ", ".join(map(str, kept)))
        else:
            self.set(key, kept)

    def set_body(self, body: str) -> None:
        """Replace the body. Lines that it keeps must come with the line ends that they had."""
        if self.newline != "\n" and "\n" not in self.body.replace("\r\n", ""):
            body = re.sub(r"\r?\n", self.newline, body)
        head = self.document.text[: self.document.body_start]
        if self.document.end and not head.endswith("\n"):
            head += self.newline
        self._accept(head + body)

    def repair(self) -> None:
        """Write what was meant wherever other tools' parsers would fail."""
        document, seen = self.document, set()
        indent = spans.indent_of(document.block)
        changes: list[tuple[Span, str | None]] = []
        for span in document.spans:
            key, _, rewritten, fault, lost = span.reading
            text = rewritten if fault and rewritten else self._text_of(span)
            if (name := spelling(document, span)) in seen and not lost:
                changes.append((span, None))
            elif key and indent + text.lstrip(" \t") != self._text_of(span):
                changes.append((span, indent + text.lstrip(" \t")))
            seen.add(name)
        self._accept(self._with_spans(changes))
        if self.document.misplaced:
            self._accept(self._at_the_top())

    def _at_the_top(self) -> str:
        document, rule = self.document, f"---{self.newline}"
        head, body = document.text[: document.start], document.body
        wrapping = head + document.text[document.end : document.body_start]
        if len(re.findall(r"```+|~~~+", wrapping)) == 1:  # the fence held the whole note
            body = re.sub(r"(?m)^(?:```+|~~~+)\s*\Z", "", body)
        comments = "".join(re.findall(r"<!--.*\n", head))
        return BOM * head.startswith(BOM) + rule + document.block + rule + comments + body

    def _text_of(self, span: Span) -> str:
        return self.document.lines_of(span).replace("\r\n", "\n")

    def _rewrite(self, key: str, expected: Value, edit: Callable[[str], str]) -> None:
        changes: list[tuple[Span, str | None]] = []
        found = self.document.spans_of(canonical(key))
        for span in (span for span in found if span.reading == found[0].reading):
            valid = span.reading.rewritten or self._text_of(span)
            if span.reading.lost:
                valid = spans.indent_of(valid) + spelling(self.document, span) + ":"
            try:
                changes.append((span, edit(valid)))
            except yaml.Invalid as error:
                raise Refused(f"{key} in {self._name} cannot be edited safely: {error}") from None
        self._accept(self._with_spans(changes), key, expected)

    def _with_spans(self, changes: list[tuple[Span, str | None]]) -> str:
        text, offset = self.document.text, self.document.start
        for span, lines in reversed(changes):
            start, end = offset + span.start, offset + span.end
            if lines is None:
                text = text[:start] + text[text.index("\n", end) + 1 :]
            else:
                newline = "\r\n" if text[end] == "\r" else "\n"
                text = text[:start] + lines.replace("\n", newline) + text[end:]
        return text

    def _with_new_lines(self, lines: str) -> str:
        at = self.document.end or self.document.body_start
        lines = f"{lines}\n" if self.document.end else f"---\n{lines}\n---\n"
        if self.document.fields and not self.document.spans:
            raise Refused(f"the frontmatter of {self._name} is one {{...}}; write a key a line")
        text = self.document.text
        return text[:at] + lines.replace("\n", self.newline) + text[at:]

    def _accept(self, text: str, key: str = "", expected: Value = None) -> None:
        """Take `text` if, read again, it differs in `key` alone; with no key, in no key."""
        try:
            new: Document | None = parse(text)
        except Unreadable:
            new = None
        name, old = canonical(key), self.document
        if (
            new is None
            or new.fields.get(name) != expected
            or {**new.fields, name: None} != {**old.fields, name: None}
            or len(new.problems) > len(old.problems)
            or (key and new.body != old.body)
        ):
            what = key or "the text"
            raise Refused(f"changing {what} in {self._name} would alter more than that; edit it")
        self.document = new


def _bare(span: str, value: object) -> str:
    return splice.with_comment_above(splice.replaced(span, value, block=False, bare=True))
