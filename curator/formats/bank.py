"""The knowledge bank of cognitive-core, which minimem serves."""

import math
import posixpath
from collections import defaultdict
from typing import Any

import msgspec

from curator.formats.changeset import Draft
from curator.formats.plain import Plain
from curator.formats.reading import NEEDS_REVIEW, hasten
from curator.formats.source import Source, inbox_above, word_of
from curator.formats.spelling import Hints, drop_tag, is_link, reinforced
from curator.formats.surroundings import Remark, Remarks, Sidecar
from curator.formats.tree import ARCHIVE, Tree, ancestors
from curator.model import relations
from curator.model.note import Freshness, Link, Note, State
from curator.model.time import DAY, days_between
from curator.model.trust import decayed
from curator.model.words import fold, keywords
from curator.notes import markdown, values

STALE_TAG = "stale"
FOLDERS = {"observation": "observations", "entity": "entities", "domain-summary": "domains"}
_STARTING_CONFIDENCE = {"extracted": 0.3, "agent-authored": 0.5}


class _Edge(msgspec.Struct, rename={"source": "from"}):
    source: str
    to: str
    relation: str = ""


class _Layer(msgspec.Struct):
    edges: list[_Edge] = []


def _entity_layer(text: str) -> Remarks:
    links = defaultdict(list)
    for edge in msgspec.json.decode(text, type=_Layer).edges:
        links[edge.source].append(Link(edge.to, edge.relation or relations.RELATED, "entity"))
    return {source: Remark(links=tuple(found)) for source, found in links.items()}


def knowledge_near(tree: Tree, folder: str) -> str | None:
    """The bank's `knowledge/` in a folder, or in its `memory/`."""
    for name in ("knowledge", "memory/knowledge"):
        knowledge = posixpath.join(folder, name)
        if any(tree.is_folder(f"{knowledge}/{kind}") for kind in FOLDERS.values()):
            return knowledge
    return None


class Bank(Plain):
    name = "bank"
    sidecar = Sidecar(".knowledge/layers/entity.json", _entity_layer)
    yields_to_claims = True
    live_status = "active"
    ignores_status = True
    names_challenger = False

    def claims(self, source: Source) -> bool:
        if source.type in FOLDERS and source.fields.get("id"):
            return True
        if source.inbox is None:
            return False
        return bool(source.surroundings.about(posixpath.dirname(source.inbox), knowledge_near))

    def complete(self, source: Source, note: Note) -> None:
        bank = source.settings.bank
        updated = source.value("updated", values.moment) or note.created
        if updated:
            note.verified = max(updated, note.verified or 0)
            note.decays_from = due_at = updated + bank.grace_days * DAY
            stale_at = math.inf
            if note.confidence is not None and note.confidence >= bank.stale_below:
                days = math.log(bank.stale_below / note.confidence) / math.log(bank.daily_decay)
                stale_at = due_at + (math.floor(days) + 1) * DAY
            hasten(note, Freshness(due_at, stale_at, "its confidence has decayed"))
        if note.confidence is not None and note.confidence < bank.stale_below:
            hasten(note, Freshness(0, 0, f"its confidence is under {bank.stale_below}"))
        if STALE_TAG in map(str.lower, note.tags):
            hasten(note, Freshness(0, 0, "it is tagged stale"))
        if note.type != "observation" and "## " in source.body:
            note.links += tuple(
                Link(section.heading, relations.EMBEDS, "semantic")
                for section in markdown.sections(source.body)
                if section.level == 2 and _embeds(section.heading, note)
            )
        origin = source.fields.get("source")
        for playbook in values.texts(origin.get("playbooks")) if isinstance(origin, dict) else ():
            note.links += (Link(playbook, relations.PLAYBOOK, "semantic"),)
        remarks = source.surroundings.remarks(self.sidecar, source.folder)
        if remarks and (remark := remarks.get(note.id or "")):
            note.links += remark.links

    def suggested_keys(self, draft: Draft, hints: Hints) -> dict[str, Any]:
        kind = word_of(draft.get("type"))
        is_observation = kind not in FOLDERS or kind == "observation"
        keys = {
            "id": f"k-{hints.id.removeprefix('k-')}" if is_observation else hints.id,
            "type": "observation",
            "domain": hints.domains,
            "entities": hints.entities,
            "tags": [] if draft.get("id") else hints.tags,
        }
        settled = {key for key in keys if draft.get(key) and (key != "type" or kind in FOLDERS)}
        return {key: value for key, value in keys.items() if value and key not in settled}

    def folder_for(self, draft: Draft) -> str:
        folder = posixpath.dirname(draft.path)
        inbox = inbox_above(folder)
        own_scope = (above for above in ancestors(draft.path) if above or not draft.note.scope)
        near = (knowledge_near(draft.changes.tree, above) for above in own_scope)
        knowledge = next(filter(None, near), None)
        if not inbox and (not knowledge or draft.path.startswith(f"{knowledge}/")):
            return folder
        knowledge = knowledge or posixpath.join(posixpath.dirname(inbox or ""), "knowledge")
        return f"{knowledge}/{FOLDERS.get(word_of(draft.get('type')), 'observations')}"

    def approve(self, draft: Draft) -> Draft:
        draft.set_default("source", {"origin": "agent-authored"})
        origin = values.text_in(draft.get("source"), "origin")
        draft.set_default("confidence", _STARTING_CONFIDENCE.get(origin, 0.5))
        draft.set_default("created", draft.changes.now)
        return super().approve(draft)

    def challenge(self, draft: Draft, cause: str, successor: str | None) -> None:
        draft.add("tags", NEEDS_REVIEW)

    def verify(self, draft: Draft) -> None:
        note, now = draft.note, draft.changes.now.timestamp()
        # Only a person's visit counts here: agents move `updated` too.
        visits = (note.reviewed, note.verified)
        done_today = all(then and days_between(then, now) == 0 for then in visits)
        if note.confidence is not None and not done_today:
            draft.set("confidence", reinforced(draft, note.confidence))
        self.restart_clock(draft)

    def restart_clock(self, draft: Draft) -> None:
        bank = draft.changes.settings.bank
        draft.set("updated", draft.changes.now)
        drop_tag(draft, STALE_TAG)
        if draft.get("last_verified"):
            draft.set("last_verified", draft.changes.today)
        confidence = draft.current().confidence
        if confidence is not None and confidence < bank.stale_below:
            draft.set("confidence", max(_STARTING_CONFIDENCE["extracted"], bank.stale_below))

    def retire(self, draft: Draft, state: State, by: str | None, reason: str) -> None:
        confidence = draft.note.confidence
        if state is State.SUPERSEDED and confidence is not None:
            penalty = draft.changes.settings.bank.supersede_penalty
            draft.set("previous_confidence", confidence)
            draft.set("confidence", round(max(0.0, confidence - penalty), 4))
        super().retire(draft, state, by, reason)

    def succeed(self, draft: Draft, loser: str) -> None:
        draft.set_default("supersedes", loser)  # it holds one id; further ones go in links
        _link(draft, relations.SUPERSEDES, loser)

    def coexist(self, draft: Draft, other: Draft, name: str, scope: str) -> None:
        super().coexist(draft, other, name, scope)
        if not _has_link(other, relations.CONTRADICTS, draft.note.id or draft.path):
            _link(draft, relations.CONTRADICTS, name)
        note, bank = draft.note, draft.changes.settings.bank
        if note.confidence is not None:
            decay = decayed(1, note.decays_from, draft.changes.now.timestamp() + DAY, bank)
            still_fresh = math.ceil(100 * bank.stale_below / max(decay, 0.01)) / 100
            lowered = max(note.confidence - bank.coexist_penalty, bank.coexist_floor, still_fresh)
            if lowered < note.confidence:
                draft.set("confidence", round(lowered, 4))

    def add_origin(self, draft: Draft, origin: str, other: Draft) -> None:
        source = draft.get("source") or {}
        if origin == other.note.author or not isinstance(source, dict):
            super().add_origin(draft, origin, other)
        else:
            runs = values.texts(source.get("trajectories"))
            draft.set_nested("source", "trajectories", [*runs, origin])

    def drop_embedded(self, draft: Draft, retired: Draft) -> bool:
        said = {*keywords(f"{retired.note.title} {retired.body}"), *keywords(retired.note.name)}
        for section in reversed(markdown.sections(draft.body)):
            if fold(section.heading) == fold(retired.note.name):
                if not said.issuperset(keywords(draft.body[section.text_start : section.end])):
                    return False
                rest = draft.body[section.end :]
                head = draft.body[: section.start]
                draft.set_body(head + rest if rest else head.rstrip("\r\n") + draft.newline)
        return True

    def finish(self, draft: Draft) -> None:
        if draft.newline != "\n" and not draft.path.startswith(ARCHIVE):
            draft.changes.notice(
                f"minimem does not see the frontmatter of {draft.path}: it has CRLF"
            )


def _embeds(heading: str, note: Note) -> bool:
    named = (link.target for link in note.links if link.relation == relations.GENERALIZES)
    return " " not in heading and (heading.startswith("k-") or heading in named)


def _has_link(draft: Draft, relation: str, target: str) -> bool:
    return any(
        is_link(link, relation, lambda name: name == target) for link in draft.items("links")
    )


def _link(draft: Draft, relation: str, target: str) -> None:
    if not _has_link(draft, relation, target):
        draft.add("links", {"target": target, "relation": relation})
