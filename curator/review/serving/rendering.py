"""Served notes as Markdown, and skills as XML.

All that a note says is quoted or escaped, so none can pose as another, or as reviewed.
"""

from bisect import bisect_right
from collections.abc import Iterable

from msgspec.structs import replace

from curator.model.note import State
from curator.model.serving import LoadedSkill, Served
from curator.model.words import counted, visible

BYTES_PER_TOKEN = 4
_XML_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\ufffe": "\ufffd", "\uffff": "\ufffd"}
)


def size_of(text: str) -> int:
    return len(text.encode())


def warnings_about(note: Served) -> list[str]:
    marks = (("stale", note.stale), ("challenged", note.state is State.CHALLENGED))
    return [mark for mark, applies in marks if applies]


def as_markdown(notes: Iterable[Served]) -> str:
    return "".join(map(_cited, notes)).rstrip("\n")


def cost_of(note: Served) -> int:
    """The bytes that a note adds to the Markdown."""
    return size_of(_cited(note))


def shortened(note: Served, characters: int) -> Served:
    if len(note.text) <= characters:
        return note
    start = note.text[:characters]
    last_gap = max(start.rfind(" "), start.rfind("\n"))
    if last_gap > characters // 2:
        start = start[:last_gap]
    return replace(note, text=f"{start.rstrip()} …", shortened=True)


def fitted(note: Served, room: int) -> Served:
    """As much of the note as fits in `room` bytes."""
    if cost_of(note) <= room:
        return note
    lengths = range(min(len(note.text), room))
    fitting = bisect_right(lengths, room, key=lambda length: cost_of(shortened(note, length)))
    return shortened(note, max(fitting - 1, 0))


def _cited(note: Served) -> str:
    facts = (
        *(f"**{warning}**" for warning in warnings_about(note)),
        f"version {note.version}",
        "" if note.confidence is None else f"confidence {note.confidence:.2f}",
        "reviewed by a person" if note.reviewed else "not reviewed",
        counted(note.sources, "source") if note.sources else "",
        f"coexists with {', '.join(map(_code, note.coexists_with))}" if note.coexists_with else "",
        "shortened" if note.shortened else "",
    )
    paragraphs = (
        note.text,
        note.applies_to and f"Applies to: {note.applies_to}",
        note.review_note and f"Reviewer's note: {note.review_note}",
    )
    lines = visible("\n\n".join(filter(None, paragraphs))).split("\n")
    quoted = "\n".join(f"> {line}" if line else ">" for line in lines)
    return f"## {_code(note.id)}\n{', '.join(filter(None, facts))}\n{quoted}\n\n"


def _code(name: str) -> str:
    return "`" + " ".join(visible(name).replace("`", "'").split()) + "`"


def as_xml(skills: Iterable[LoadedSkill]) -> str:
    lines = ["<available_skills>"]
    for skill in skills:
        elements = {
            "name": skill.id,
            "description": skill.description,
            "location": skill.note.path,
            "version": skill.note.version,
            "warning": ", ".join(warnings_about(skill.note)),
            "instructions": skill.note.text,
        }
        lines.append("<skill>")
        lines += (f"<{tag}>{_escaped(text)}</{tag}>" for tag, text in elements.items() if text)
        lines.append("</skill>")
    return "\n".join([*lines, "</available_skills>"])


def _escaped(text: str) -> str:
    return visible(text).translate(_XML_ESCAPES)
