"""Write what an agent asks for as a file that waits for a person."""

import hashlib
import posixpath

import msgspec

from curator.formats import deltas
from curator.model.decision import Proposal
from curator.model.errors import Refused
from curator.model.found import Proposed
from curator.model.note import IN_PLAY, Delta, Page
from curator.model.words import listed, slug
from curator.notes import limits, markdown, yaml
from curator.notes.editor import Editor
from curator.notes.limits import Unreadable
from curator.notes.spans import canonical
from curator.notes.version import REVIEW_KEYS
from curator.review.workspace import Workspace
from curator.store import files

_A_PERSONS_KEYS = REVIEW_KEYS | {"verified", "loadout"}
_CHANGES = (*deltas.TEXT_CHANGES, deltas.SEEN_AGAIN, "contradiction")


def propose(space: Workspace, proposal: Proposal, *, write: bool) -> Proposed:
    """No journal entry is made: the operator's undo is for the operator's decisions."""
    path, text, exists = drafted(space, proposal)
    if write and not exists:
        file = space.tree.locate(path)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            files.create(file, text.encode())
        except files.Overtaken:
            exists = True
        except OSError as error:
            raise Refused(f"{path} cannot be written: {error.strerror}") from None
    return Proposed(path, not exists, text)


def drafted(space: Workspace, proposal: Proposal) -> tuple[str, str, bool]:
    """A proposal's path and text, and whether the same one was made before, whatever came of it."""
    text = proposal.text.removeprefix("\ufeff").replace("\r\n", "\n")
    if len(text.encode(errors="replace")) > limits.NOTE_BYTES // 2 or "\0" in text:
        raise Refused("the text is too large for a note, or is not text")
    try:
        editor = Editor(text, "the proposal")
    except Unreadable as error:
        raise Refused(f"line {error.line}: {error}") from None
    _refuse_stamps([*editor.document.fields, *proposal.keys])
    if proposal.target is None:
        folder, about, substance = "inbox", *_new_note(editor, proposal)
    else:
        editor, about, substance = _about_note(space, editor, proposal)
        folder = "proposals"
    for key, value in (("reason", proposal.reason), ("proposed_by", proposal.by)):
        if value:
            editor.set(key, " ".join(value.split()))
    editor.set_default("created", space.clock())
    digest = hashlib.sha256(msgspec.json.encode(substance, order="sorted")).hexdigest()[:8]
    name = f"{slug(about, 5)}-{digest}"
    earlier = space.index.named(f"{name}.md")
    return earlier[0] if earlier else f"{folder}/{name}.md", editor.text, bool(earlier)


def _refuse_stamps(keys: list[str]) -> None:
    if stamps := [key for key in keys if canonical(key) in _A_PERSONS_KEYS]:
        raise Refused(
            f"a proposal cannot carry {listed(stamps)}: only a person's review writes that"
        )


def _new_note(editor: Editor, proposal: Proposal) -> tuple[str, object]:
    if not editor.text.strip():
        raise Refused("the proposed note is empty")
    editor.repair()
    substance = editor.text.strip()
    for key, value in proposal.keys.items():
        editor.set(key, value)
    if editor.has("status"):
        editor.set("status", "proposed")
    if proposal.run:
        editor.add("seen_in", proposal.run)
    title = editor.get("title") or markdown.first_heading(editor.body) or editor.body[:200]
    return str(title), substance


def _about_note(space: Workspace, given: Editor, proposal: Proposal) -> tuple[Editor, str, object]:
    if proposal.change not in _CHANGES:
        raise Refused(f"change is one of {', '.join(_CHANGES)}, not {proposal.change!r}")
    target, text = _in_play(space, proposal.target or ""), given.body.strip("\n")
    name = _name_of(space, target)
    keys: dict[str, object] = {"type": "proposal", "status": "proposed"}
    substance: list[object] = [target.note.home, proposal.change]
    if proposal.change == "contradiction":
        other = _in_play(space, proposal.other or "")
        if other.note.path == target.note.path:
            raise Refused("a note cannot contradict itself; propose a change to it")
        keys |= {"type": deltas.REPORT_TYPE, "between": [name, _name_of(space, other)]}
        target, other = sorted((target, other), key=lambda page: page.note.home)
        substance = [target.note.home, target.version, other.note.home, other.version]
    elif proposal.change == deltas.SEEN_AGAIN:
        if not (origin := proposal.run or proposal.by):
            raise Refused("say where the fact was seen again")
        keys |= {
            "title": f"Seen again: {target.note.title}",
            "target": name,
            "change": proposal.change,
            "seen_by": origin,
        }
        substance.append(origin)
    else:
        change = proposal.change
        if "status" in map(canonical, proposal.keys):
            raise Refused("a proposal cannot set status: only a person's decision does")
        delta = Delta(name, change, proposal.section, proposal.keys, target.version)
        if (
            deltas.applied(delta, text, target.body, name) == target.body
            and not proposal.keys
            and not text
        ):
            raise Refused("the proposal has no text and sets no key")
        keys |= {
            "type": "playbook-delta" if target.note.type in ("skill", "workflow") else "proposal",
            "target": name,
            "change": change,
        }
        wanted = {
            "section": proposal.section,
            "set": yaml.typed(yaml.textual(proposal.keys)),
            "base_hash": target.version,
        }
        keys |= {key: value for key, value in wanted.items() if value}
        substance += [proposal.section, text, yaml.textual(proposal.keys)]
    editor = Editor(f"---\n---\n{text}\n" if text else "", "the proposal")
    for key, value in keys.items():
        editor.set(key, value)
    return editor, posixpath.basename(target.note.name), substance


def _in_play(space: Workspace, reference: str) -> Page:
    if reference.startswith(("/", "~", "..")):
        raise Refused(f"the target {reference} is outside the vault")
    link = next(iter(markdown.links_in(reference)), None)
    page = space.page(space.index.find(link.target if link else reference))
    if page.note.state not in IN_PLAY or page.note.delta:
        raise Refused(
            f"{page.note.name} is {'a proposal' if page.note.delta else page.note.state}, so "
            "nothing can be proposed about it"
        )
    return page


def _name_of(space: Workspace, page: Page) -> str:
    note = page.note
    return note.id if note.id and space.index.named(note.id) == [note.path] else note.path
