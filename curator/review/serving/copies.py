"""Cut out of a note the copies of other notes that it keeps under `## <id>` headings."""

import re
from collections.abc import Callable

from curator.model import relations
from curator.model.note import Note
from curator.model.words import fold
from curator.notes import markdown
from curator.review.workspace import Workspace

# `k-id`, also linked or in code, and also followed by a title.
_ID_HEADING = re.compile(r"[\[`*]*([^\s\[\]`*|:]+)(?:$|[\]`*|:]|\s+[-–—(])")
_LOOKS_LIKE_ID = re.compile(r"[-_\d]")


def without_copies(
    space: Workspace, note: Note, body: str, withheld_text: Callable[[Note], str | None]
) -> str:
    """`withheld_text` gives the body of a note that must not show, and None for any other."""
    sections = markdown.sections(body)
    if not sections:
        return body
    kept = [body[: sections[0].start]]
    ends = [section.start for section in sections[1:]] + [len(body)]
    copy_level, copied_headings = 0, set[str]()
    for section, end in zip(sections, ends, strict=True):
        originals = _originals(space, note, section.heading) if section.level > 1 else []
        texts = [text for text in map(withheld_text, originals) if text is not None]
        # A copy brings its own headings along, and they may be of any level.
        in_copy = copy_level and (section.level > copy_level or section.heading in copied_headings)
        if texts:
            if not in_copy:
                copy_level, copied_headings = section.level, set()
            copied_headings.update(s.heading for text in texts for s in markdown.sections(text))
        elif not in_copy:
            copy_level = 0
            kept.append(body[section.start : end])
    return "".join(kept)


def _originals(space: Workspace, note: Note, heading: str) -> list[Note]:
    """The notes that a heading names by id. `## Rollback` is just a heading."""
    match = _ID_HEADING.match(heading)
    if not match:
        return []
    name = match[1]
    is_embedded = any(
        link.relation == relations.EMBEDS and link.target == name for link in note.links
    )
    if not is_embedded and not _LOOKS_LIKE_ID.search(name):
        return []
    paths = space.index.named(name)
    if is_embedded and not paths:  # an unreadable note has no id that the index knows
        paths = [hit.path for hit in space.search().find(f'state:unreadable "id {name}"', 1)]
    named = space.index.notes(paths)
    if note.path in named:
        return []
    others = [
        other
        for other in named.values()
        if is_embedded or (other.id_line and fold(other.name) == fold(name))
    ]
    return [other for other in others if other.scope == note.scope] or others
