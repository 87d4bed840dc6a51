"""The typed primitives of ai-brain-starter: decisions, facts, workflows and exceptions."""

import posixpath
import re
from functools import lru_cache

from curator.formats.changeset import Draft
from curator.formats.plain import Plain
from curator.formats.source import Source, word_of
from curator.model import relations
from curator.model.note import RETIRED, Link, Naming, Note, Signal, State
from curator.model.time import DAY
from curator.model.words import fold, slug
from curator.notes import markdown, values, yaml

_REQUIRED = {
    "decision": (),
    "fact": ("claim",),
    "workflow": ("name",),
    "exception": ("exception_summary",),
    "relationship": ("source_entity", "target_entity"),
    "outcome": ("decision_id",),
}
# A decision requires nothing, so one of its own keys must tell it from a plain decision record.
_DECISION_KEYS = ("decision_id", "decision_date", "rule_id", "stakes", "outcome", "pattern")
_FOLDERS = {
    "decision": "Decisions",
    "fact": "Facts",
    "workflow": "Workflows",
    "exception": "Exceptions",
}
_PROMOTIONS = "Promotion-Candidates"
_DEMOTIONS = "Demotion-Candidates"
_MERGES = "Branch-Merge-Candidates"
_LEARNINGS = "Learnings"
_PLACEHOLDER = re.compile(
    r"\W*(?:pending|tbd|todo|none|n/?a|unknown|null|fill in.*)?\W*|[<{(].*", re.I
)
_CANDIDATE_ONLY = ("status", "cluster_span_days", "min_confidence", "review_after")


@lru_cache(maxsize=4096)
def _shelf(folder: str) -> str:
    """Which of a Meta folder's type or candidate folders this is, or lies in."""
    top, _, rest = folder.partition("/")
    name = rest.partition("/")[0]
    known = (*_FOLDERS.values(), _PROMOTIONS, _DEMOTIONS, _MERGES, _LEARNINGS)
    return name if top.endswith("Meta") and name in known else ""


def _is_candidate(draft: Draft) -> bool:
    return _shelf(posixpath.dirname(draft.note.home)) == _PROMOTIONS


class Typed(Plain):
    name = "typed"
    live_status = "active"
    ignores_status = True

    def claims(self, source: Source) -> bool:
        if source.type not in _REQUIRED:
            return bool(_shelf(source.folder))
        required, fields = _REQUIRED[source.type], source.fields
        complete = all(key in fields for key in required)
        if not required:
            complete = any(key in fields for key in _DECISION_KEYS)
        fresh = "freshness_days" in fields or "last_verified" in fields
        return complete or fresh or bool(_shelf(source.folder))

    def title(self, source: Source) -> str:
        if source.type == "relationship" and not source.fields.get("title"):
            keys = ("source_entity", "relationship_kind", "target_entity")
            return " ".join(map(source.text, keys)).strip() or source.stem
        return super().title(source)

    def state(self, source: Source) -> State:
        shelf = _shelf(source.folder)
        if shelf == _PROMOTIONS and source.path == source.home:
            waiting = source.word("status") in ("candidate", "ready-for-auto-promote")
            return State.PROPOSED if waiting else State.RECORD
        if shelf in (_DEMOTIONS, _MERGES, _LEARNINGS) or source.type == "learning":
            return State.RECORD
        return super().state(source)

    def complete(self, source: Source, note: Note) -> None:
        rule_id = source.text("rule_id") if source.type == "decision" else ""
        note.id_line = note.id_line or (source.document.line_of("rule_id") if rule_id else 0)
        note.id = note.id or rule_id or source.text("name") or source.stem
        note.created = note.created or source.first_date("captured_at")
        if note.state is State.RECORD:
            note.id, note.id_line = source.stem, 0
            note.links, note.freshness = tuple(_reported(source)), None
            return
        if _shelf(source.folder) == _PROMOTIONS:
            note.reason = (
                note.reason or f"seen {source.text('frequency_observed') or 'several'} times"
            )
            note.author = note.author or "".join(note.origins[:1])
            note.links += tuple(source.links("source_episodic_files", relations.EVIDENCE))
            return
        if note.state not in RETIRED and not source.inbox:
            source.require(*_REQUIRED.get(source.type, ()))
        if not _PLACEHOLDER.fullmatch(pattern := source.text("pattern")):
            note.topic = fold(pattern)
        match source.type:
            case "decision":
                _read_decision(source, note)
            case "exception":
                _read_exception(source, note)
            case "outcome":
                note.links += tuple(source.links("decision_id", relations.OUTCOME_OF))
            case "relationship":
                note.reason = source.text("relationship_kind") or note.reason
                note.links += tuple(source.links("source_entity", relations.JOINS_FROM))
                note.links += tuple(source.links("target_entity", relations.JOINS_TO))

    def folder_for(self, draft: Draft) -> str:
        tree, wanted = draft.changes.tree, _FOLDERS.get(word_of(draft.get("type")))
        top = draft.note.scope
        beside = (posixpath.join(top, name) for name in tree.names_in(top))
        metas = [folder for folder in beside if folder.endswith("Meta") and tree.is_folder(folder)]
        if not wanted or not metas or _shelf(posixpath.dirname(draft.path)) == wanted:
            return super().folder_for(draft)

        def type_folders(meta: str) -> int:
            return sum(tree.is_folder(f"{meta}/{name}") for name in _FOLDERS.values())

        return f"{max(metas, key=type_folders)}/{wanted}"

    def approve(self, draft: Draft) -> Draft:
        if _is_candidate(draft):
            draft = self._promoted(draft)
        draft.set_default("freshness_days", draft.changes.settings.freshness.default_days)
        return super().approve(draft)

    def _promoted(self, candidate: Draft) -> Draft:
        """A new note in the candidate's likeness. The tool would draft a moved candidate again."""
        changes = candidate.changes
        body = candidate.body
        for section in reversed(markdown.sections(body)):
            quotes = "excerpt" in section.heading.lower() and not changes.keep_excerpts
            if quotes or section.heading == "Reviewer notes":
                body = body[: section.start] + body[section.end :]
        if word_of(candidate.get("type")) != "workflow":
            candidate.set("type", "exception")
        path = f"{self.folder_for(candidate)}/{slug(candidate.note.title)}.md"
        note = changes.create(path, candidate.text)
        note.set_body(body.rstrip() + "\n")
        note.remove(*_CANDIDATE_ONLY, *(() if changes.keep_excerpts else ("error_excerpt",)))
        if word_of(note.get("type")) == "workflow":
            note.set_default("name", slug(note.note.title))
        else:
            note.set_default("exception_summary", note.note.title)
        if note.get("frequency_observed"):
            note.set("reviewed_frequency", yaml.typed(note.get("frequency_observed")))
        note.add("provenance", _person(note))
        candidate.set("status", "approved")
        fate = "is kept, as you asked" if changes.keep_excerpts else "is left out"
        changes.notice(
            "The candidate is git-ignored because it quotes untrusted tool output, and the new "
            f"note is not. The quoted excerpt {fate}."
        )
        return note

    def restart_clock(self, draft: Draft) -> None:
        self.verify(draft)

    def retire(self, draft: Draft, state: State, by: str | None, reason: str) -> None:
        if _is_candidate(draft):
            draft.set("status", "rejected")
        else:
            super().retire(draft, state, by, reason)

    def coexist(self, draft: Draft, other: Draft, name: str, scope: str) -> None:
        super().coexist(draft, other, name, scope)
        _part(draft, other, scope)

    def dismiss(self, draft: Draft, other: Draft, name: str) -> None:
        super().dismiss(draft, other, name)
        _part(draft, other, "")

    def settle_report(self, report: Draft, loser: int | None) -> None:
        outcome = {0: "keep-B", 1: "keep-A", None: "merged"}[loser]
        report.set("status", f"resolved-{outcome}")

    def finish(self, draft: Draft) -> None:
        if draft.note.state is not State.RECORD and not _is_candidate(draft):
            draft.changes.notice("RESOLVER.md shows this only after its owner rebuilds it.")


def _person(draft: Draft) -> dict[str, object]:
    changes = draft.changes
    return {"source_type": "manual", "source_id": changes.reviewer, "captured_at": changes.now}


def _part(draft: Draft, other: Draft, scope: str) -> None:
    """The resolver only sees that two rules both hold when their patterns differ."""
    topic = draft.current().topic
    if topic and topic == other.current().topic:
        draft.set("pattern", f"{draft.get('pattern')}-{slug(scope) if scope else draft.note.name}")


def _reported(source: Source) -> list[Link]:
    if source.path != source.home:
        return []
    if source.word("status") == "awaiting-merge-decision":
        keys, relation = ("branch_a_source", "branch_b_source"), relations.DISPUTES
    else:
        keys, relation = ("source_procedural_file", ""), relations.DEMOTES
    return [link for key in keys for link in source.link(source.text(key), relation, Naming.NAME)]


def _read_decision(source: Source, note: Note) -> None:
    note.aliases += source.texts("decision_id")
    decided = source.first_date("decision_date", "date", "creation_date")
    if decided and _PLACEHOLDER.fullmatch(source.text("outcome")):
        due = (decided // DAY + source.settings.typed.outcome_days) * DAY
        note.signals += (Signal("outcome-due", "no outcome is recorded", since=due),)


def _read_exception(source: Source, note: Note) -> None:
    note.links += tuple(source.links("rule_id", relations.BENDS))
    seen = source.value("frequency_observed", values.count) or 0
    reviewed_at = source.value("reviewed_frequency", values.count) or 0
    if seen >= reviewed_at + source.settings.typed.recurrence:
        note.signals += (Signal("recurring-exception", f"seen {seen} times"),)
