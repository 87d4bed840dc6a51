"""curator's own files: proposed changes to a note, and reports about notes."""

from curator.formats.source import Source
from curator.model import relations
from curator.model.errors import Refused
from curator.model.note import RETIRED, Delta, Link, Note, State
from curator.model.words import fold
from curator.notes import markdown

TEXT_CHANGES = ("append", "section", "replace")
SEEN_AGAIN = "seen-again"
REPORT_TYPE = "conflict-report"
KEPT_BODY_TYPE = "invalidated-body"
KEYS = ("target", "between")
_SETTLED = (*RETIRED, State.RECORD)


def read(source: Source, note: Note) -> None:
    """Make `note` a delta or a record, if its file is one."""
    kind = source.type
    if kind == "playbook-delta" or (kind == "proposal" and "target" in source.fields):
        _read_delta(source, note)
    elif kind == REPORT_TYPE:
        waiting = source.word("status") == "proposed" and note.state not in _SETTLED
        disputed = source.links("between", relations.DISPUTES) if waiting else []
        note.state, note.links = State.RECORD, tuple(disputed)
    elif kind == KEPT_BODY_TYPE:
        note.state, note.links = State.RECORD, ()


def _read_delta(source: Source, note: Note) -> None:
    written = source.text("target")
    target = next((link.target for link in markdown.links_in(written)), written)
    keys = source.fields.get("set")
    note.delta = Delta(
        target=target,
        change=source.word("change") or ("section" if source.text("section") else "append"),
        section=source.text("section"),
        keys=dict(keys) if isinstance(keys, dict) else {},
        base_hash=source.text("base_hash"),
    )
    settled = note.state in _SETTLED or source.word("status") in ("approved", "accepted")
    note.state = State.RECORD if settled else State.PROPOSED
    note.links = (Link(target, relations.AMENDS, "" if settled else "temporal"),) if target else ()
    if target and not source.text("title"):
        note.title = f"{target} › {note.delta.section or note.delta.change}"
    note.freshness = None
    if not settled:
        source.require("target")
        if keys and not isinstance(keys, dict):
            source.report("set", "set is ignored because it is not like {freshness_days: 90}")


def applied(delta: Delta, text: str, body: str, name: str) -> str:
    """The body of the note `name` after a delta whose own body is `text`."""
    if delta.change not in TEXT_CHANGES:
        raise Refused(f"change: {delta.change} is none of {', '.join(TEXT_CHANGES)}")
    if delta.change == "section" and not delta.section:
        raise Refused("the proposal has change: section, but names no section")
    text = text.replace("\r\n", "\n").strip("\n")
    start, end = 0, len(body)
    if delta.section and delta.change != "replace":
        section = markdown.section_named(body, delta.section, name)
        start, end = section.text_start, section.end
        text = _without_heading(text, section.heading)
    if text.strip():
        return _spliced(body, start, end, text, appending=delta.change == "append")
    if delta.change == "append" or delta.keys:
        return body
    raise Refused("the proposal has no text, and would only erase")


def _without_heading(text: str, heading: str) -> str:
    """Proposals often repeat the heading that their text is to go under."""
    for first in markdown.sections(text)[:1]:
        if first.start == 0 and fold(first.heading) == fold(heading):
            return text[first.text_start :].lstrip("\n")
    return text


def _spliced(body: str, start: int, end: int, text: str, *, appending: bool) -> str:
    """Put `text` after, or in place of, `body[start:end]`, keeping the blank lines around that."""
    newline = "\r\n" if "\r\n" in body else "\n"
    old = body[start:end]
    if kept := old.rstrip("\r\n"):
        lead = kept + newline * 2 if appending else old.removesuffix(old.lstrip("\r\n"))
        trail = old[len(kept) :]
    else:
        lead, trail = newline if start else "", ""
    if start and body[start - 1] != "\n":
        lead = newline + lead
    trail = trail or (newline * 2 if end < len(body) else newline)
    return body[:start] + lead + text.replace("\n", newline) + trail + body[end:]
