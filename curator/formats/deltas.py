"""curator's own files: proposed changes to a note, and reports about notes."""

from curator.formats.source import Source
from curator.model import relations
from curator.model.errors import Refused
from curator.model.note import RETIRED, Delta, Link, Note, State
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
    note.title = (
        source.text("title") or " › ".join(filter(None, (target, note.delta.section))) or note.title
    )
    note.freshness = None
    if not settled:
        source.require("target")


def applied(delta: Delta, text: str, body: str, name: str) -> str:
    """The body of the note `name` after a delta whose own body is `text`."""
    if delta.change not in TEXT_CHANGES:
        raise Refused(f"change: {delta.change} is none of {', '.join(TEXT_CHANGES)}")
    newline = "\r\n" if "\r\n" in body else "\n"
    text = text.replace("\r\n", "\n").strip("\n").replace("\n", newline)
    if delta.change == "section" and not delta.section:
        raise Refused("the proposal has change: section, but names no section")
    start, end = 0, len(body)
    if delta.section and delta.change != "replace":
        section = markdown.section_named(body, delta.section, name)
        start, end = section.text_start, section.end
        own = markdown.sections(text)[:1]
        if own and own[0].start == 0 and own[0].heading == section.heading:
            text = text[own[0].text_start :].lstrip("\r\n")  # it repeats the heading
    if not text.strip():
        if delta.change == "append" or delta.keys:
            return body
        raise Refused("the proposal has no text, and would only erase")
    old = body[start:end]
    kept = old.rstrip("\r\n")
    if delta.change == "append" and kept:
        lead = kept + newline * 2
    else:
        lead = old[: len(old) - len(old.lstrip("\r\n"))] if kept else newline * bool(start)
    if start and body[start - 1] != "\n":
        lead = newline + lead
    trail = (kept and old[len(kept) :]) or newline * (1 + (end < len(body)))
    return body[:start] + lead + text + trail + body[end:]
