"""The copies of observations that entity notes and domain summaries hold under `## <id>`.

A copy has no word that its observation lacks, so that retiring the observation can remove it.
That leaves no room for a marker: its fingerprint goes in the holder's frontmatter instead.
"""

import posixpath
import re

from curator.formats.changeset import Draft
from curator.formats.tidying.job import fingerprint
from curator.model.errors import Refused
from curator.model.words import fold
from curator.notes import markdown

KEY = "tidy_copies"
_COPIED_ID = re.compile(r"k(?:-\w+)+")  # any other heading could be taken for the holder's own
_LONGEST = 4000  # characters


def can_copy(note_id: str) -> bool:
    return _COPIED_ID.fullmatch(note_id) is not None


def in_full(observation: Draft) -> str:
    """All that an observation says, or its gist if that would not stay within one section."""
    text, title = _body(observation), _title(observation)
    if title not in text:
        text = f"{title}\n\n{text}".strip()
    text = _below_level_two(text)
    return text if len(text) <= _LONGEST and _is_closed(text) else gist(observation)


def gist(observation: Draft) -> str:
    """An observation's title, or else its first paragraph, as one item of a list."""
    prose = markdown.without_fences(_body(observation)).strip()
    words = (_title(observation) or prose.partition("\n\n")[0]).split()
    while len(words) > 1 and len(" ".join(words)) > _LONGEST:
        words = words[: len(words) // 2]
    return f"- {' '.join(words).lstrip('`~')}" if words else ""


def _body(observation: Draft) -> str:
    return markdown.without_banners(observation.body).replace("\r\n", "\n").strip()


def _title(observation: Draft) -> str:
    """Its title, unless that is only the file's name."""
    note = observation.note
    return "" if note.title == posixpath.splitext(posixpath.basename(note.path))[0] else note.title


def _below_level_two(text: str) -> str:
    for section in reversed(markdown.sections(text)):
        text = text[: section.start] + "#" * min(2, 6 - section.level) + text[section.start :]
    return text


def _is_closed(text: str) -> bool:
    """Whether a heading that follows the text is one, rather than a line of code."""
    return any(section.level == 2 for section in markdown.sections(f"{text}\n\n## next"))


def held(holder: Draft) -> set[str]:
    """The ids of the copies that tidy made in a note, and that no one has changed since."""
    return {section.heading for section in _own_sections(holder)}


def _own_sections(holder: Draft) -> list[markdown.Section]:
    known, body = holder.items(KEY), holder.body
    return [s for s in markdown.sections(body) if fingerprint(body[s.start : s.end]) in known]


def hold(holder: Draft, texts: dict[str, str]) -> None:
    """Make tidy's copies in a note be these, by id. Every other section stays as it is."""
    newline, own = holder.newline, _own_sections(holder)
    others = {fold(s.heading) for s in markdown.sections(holder.body) if s not in own}
    wanted = {
        name: f"## {name}\n\n{text}".strip().replace("\n", newline)
        for name, text in texts.items()
        if fold(name) not in others
    }
    body, missing = holder.body, dict(wanted)
    for section in reversed(own):
        head, rest = body[: section.start], body[section.end :]
        if copy := missing.pop(section.heading, None):
            body = head + copy + body[len(body[: section.end].rstrip()) :]
        else:
            body = head + rest if rest else head.rstrip("\r\n") + newline
    if missing and not _is_closed(body):
        raise Refused("it ends in a code block that is not closed")
    for _, copy in sorted(missing.items()):
        line_ends = body[len(body.rstrip("\r\n")) :].count("\n")
        body += newline * (2 - line_ends if body else 1) + copy + newline
    if body != holder.body:
        holder.set_body(body)
    if wanted:
        holder.set(KEY, sorted(map(fingerprint, wanted.values())))
    else:
        holder.remove(KEY)
