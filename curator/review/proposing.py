"""Write what an agent asks for as a file that waits for a person."""

import hashlib
import posixpath
from typing import NamedTuple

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
from curator.notes.version import A_PERSONS_KEYS
from curator.review.workspace import Workspace
from curator.store import files

_CHANGES = (*deltas.TEXT_CHANGES, deltas.SEEN_AGAIN, "contradiction")


class _Filed(NamedTuple):
    editor: Editor
    about: str  # words for its file name
    substance: object  # what two proposals must share to be the same one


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
        folder, filed = "inbox", _new_note(editor, proposal)
    else:
        folder, filed = "proposals", _about_note(space, editor.body.strip("\n"), proposal)
    editor, about, substance = filed
    for key, value in (("reason", proposal.reason), ("proposed_by", proposal.by)):
        if value:
            editor.set(key, " ".join(value.split()))
    editor.set_default("created", space.clock())
    digest = hashlib.sha256(msgspec.json.encode(substance, order="sorted")).hexdigest()[:8]
    name = f"{slug(about, 5)}-{digest}"
    earlier = space.index.named(f"{name}.md")
    return earlier[0] if earlier else f"{folder}/{name}.md", editor.text, bool(earlier)


def _refuse_stamps(keys: list[str]) -> None:
    if stamps := [key for key in keys if canonical(key) in A_PERSONS_KEYS]:
        raise Refused(
            f"a proposal cannot carry {listed(stamps)}: only a person's review writes that"
        )


def _new_note(editor: Editor, proposal: Proposal) -> _Filed:
    if not editor.text.strip():
        raise Refused("the proposed note is empty")
    editor.repair()
    for key, value in proposal.keys.items():
        editor.set(key, value)
    substance = editor.text.strip()
    if editor.has("status"):
        editor.set("status", "proposed")
    if proposal.run:
        editor.add("seen_in", proposal.run)
    title = editor.get("title") or markdown.first_heading(editor.body) or editor.body[:200]
    return _Filed(editor, str(title), substance)


def _about_note(space: Workspace, text: str, proposal: Proposal) -> _Filed:
    if proposal.change not in _CHANGES:
        raise Refused(f"change is one of {', '.join(_CHANGES)}, not {proposal.change!r}")
    target = _in_play(space, proposal.target or "")
    if proposal.change == "contradiction":
        return _report(space, text, target, _in_play(space, proposal.other or ""))
    if proposal.change == deltas.SEEN_AGAIN:
        return _sighting(space, text, target, proposal.run or proposal.by)
    return _delta(space, text, target, proposal)


def _report(space: Workspace, text: str, one: Page, other: Page) -> _Filed:
    if one.note.path == other.note.path:
        raise Refused("a note cannot contradict itself; propose a change to it")
    between = [_name_of(space, one), _name_of(space, other)]
    first, second = sorted((one, other), key=lambda page: page.note.home)
    substance = [first.note.home, first.version, second.note.home, second.version]
    return _filed(first, text, substance, type=deltas.REPORT_TYPE, between=between)


def _sighting(space: Workspace, text: str, target: Page, origin: str) -> _Filed:
    if not origin:
        raise Refused("say where the fact was seen again")
    return _filed(
        target,
        text,
        [target.note.home, deltas.SEEN_AGAIN, origin],
        title=f"Seen again: {target.note.title}",
        target=_name_of(space, target),
        change=deltas.SEEN_AGAIN,
        seen_by=origin,
    )


def _delta(space: Workspace, text: str, target: Page, proposal: Proposal) -> _Filed:
    if "status" in map(canonical, proposal.keys):
        raise Refused("a proposal cannot set status: only a person's decision does")
    name, keys = _name_of(space, target), yaml.textual(proposal.keys)
    delta = Delta(name, proposal.change, proposal.section, proposal.keys, target.version)
    if deltas.applied(delta, text, target.body, name) == target.body and not (keys or text):
        raise Refused("the proposal has no text and sets no key")
    return _filed(
        target,
        text,
        [target.note.home, delta.change, delta.section, text, keys],
        type="playbook-delta" if target.note.type in ("skill", "workflow") else "proposal",
        target=name,
        change=delta.change,
        section=delta.section,
        set=yaml.typed(keys),
        base_hash=target.version,
    )


def _filed(about: Page, text: str, substance: object, **keys: object) -> _Filed:
    editor = Editor(f"---\n---\n{text}\n" if text else "", "the proposal")
    for key, value in ({"type": "proposal", "status": "proposed"} | keys).items():
        if value:
            editor.set(key, value)
    return _Filed(editor, posixpath.basename(about.note.name), substance)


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
