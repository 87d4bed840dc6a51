"""How a note is read, unless its format says otherwise."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import ClassVar

from curator.formats import deltas
from curator.formats.source import Source
from curator.formats.surroundings import Sidecar
from curator.model import relations
from curator.model.note import RETIRED, SERVED, Freshness, Link, Naming, Note, Signal, State
from curator.model.time import DAY
from curator.notes import markdown, values
from curator.notes.version import version_of
from curator.notes.yaml import Value

NEEDS_REVIEW = "needs-review"
STATEMENT_KEYS = ("title", "claim", "summary", "exception_summary")
_STATUS_WORDS = {
    **dict.fromkeys(("proposed", "draft", "pending"), State.PROPOSED),
    **dict.fromkeys(("accepted", "approved", "active", "live"), State.LIVE),
    **dict.fromkeys(("challenged", NEEDS_REVIEW), State.CHALLENGED),
    **dict.fromkeys(("superseded", "superceded"), State.SUPERSEDED),
    **dict.fromkeys(("deprecated", "archived"), State.ARCHIVED),
    "invalidated": State.INVALIDATED,
    "rejected": State.REJECTED,
}
# The word must stand alone or lead a remark: `draft beer` and `pending payment` name no state.
_STATUS = re.compile(
    r"\W*(needs[ _-]review|[a-z]+)"
    r"(?:\W*$|[ _-](?:by|review|approval)\b| (?:on|in|for review)\b|[:,#]| ?[(\[–—]| -| \d)"
)
_RELATION_KEYS = {
    "supersedes": (relations.SUPERSEDES, Naming.ID),
    "superseded_by": (relations.SUPERSEDED_BY, Naming.ID),
    "contradicts": (relations.CONTRADICTS, Naming.ID),
    "invalidated_by": (relations.INVALIDATED_BY, Naming.NAME),
    "challenged_by": (relations.CHALLENGED_BY, Naming.NAME),
    "coexists_with": (relations.COEXISTS, Naming.NAME),
    "distinct_from": (relations.DISTINCT, Naming.NAME),
    "depends_on": (relations.DEPENDS_ON, Naming.NAME),
    "evidence": (relations.EVIDENCE, Naming.NAME),
    "related": (relations.RELATED, Naming.NAME),
    "derived_from": (relations.DERIVED_FROM, Naming.NAME),
    "promoted_from": (relations.DERIVED_FROM, Naming.NAME),
}
_SYNC_COPY = re.compile(
    r"\.sync-conflict-\d{8}-\d{6}(?:-\w+)?| \([^()]*conflicted copy[^()]*(?:\(\d+\))?\)"
    r"|_conflict-\d{8}-\d{6}",
    re.IGNORECASE,
)
_GENERATED = re.compile(r"MEMORY\.md|RESOLVER\.md|Decision Log.*\.md")


@lru_cache(maxsize=512)
def state_named(word: str) -> State | None:
    match = _STATUS.match(word)
    return _STATUS_WORDS.get(re.sub("[ _]", "-", match[1])) if match else None


class Reading:
    name: ClassVar[str] = "plain"
    sidecar: ClassVar[Sidecar | None] = None
    relation_keys: ClassVar[dict[str, tuple[str, Naming]]] = _RELATION_KEYS
    # Whether the tool itself treats a note as superseded once another note says so.
    yields_to_claims: ClassVar[bool] = False

    def claims(self, source: Source) -> bool:
        """Whether a note is of this format."""
        return True

    def generated(self, source: Source) -> bool:
        """Whether a file is this format's tool's output rather than a note."""
        return _GENERATED.fullmatch(source.name) is not None

    def read(self, source: Source) -> Note:
        fields, state = source.fields, self.state(source)
        top = source.home.partition("/")[0]
        note = Note(
            path=source.path,
            home=source.home,
            title=" ".join(self.title(source).split())[:300],
            format=self.name,
            state=state,
            own_state=state,
            id=source.text("id") or None,
            id_line=source.document.line_of("id") if "id" in fields else 0,
            type=source.type,
            scope=top if top in source.settings.scopes else "",
            aliases=source.texts("aliases") + source.texts("alias"),
            tags=tags_of(source),
            domains=source.texts("domain") + source.texts("domains"),
            entities=source.texts("entities"),
            confidence=source.value("confidence", values.share),
            created=source.first_date("created", "date", "decision_date", "creation_date"),
            verified=source.value("last_verified", values.moment),
            links=tuple(dict.fromkeys(self._links(source))),
            reason=source.text("reason"),
        )
        note.freshness = _freshness(source, note.verified)
        _read_origins(source, note)
        if "proposed-update:" in source.body:
            _read_banners(source, note)
        self.complete(source, note)
        if "reviewed" in fields or "reviewed_hash" in fields or "review_after" in fields:
            _read_review(source, note)
        deltas.read(source, note)
        note.own_state = note.state
        note.problems = tuple(sorted(source.problems, key=lambda problem: problem.line))
        return note

    def complete(self, source: Source, note: Note) -> None:
        """Add what is particular to the format to a note that has been read by the defaults."""

    def title(self, source: Source) -> str:
        stated = source.first_text(*STATEMENT_KEYS)
        return stated or markdown.first_heading(source.body) or source.stem

    def declared_state(self, source: Source) -> State | None:
        """The state that `status` names, if it names one."""
        return state_named(source.word("status"))

    def state(self, source: Source) -> State:
        fields = source.fields
        reviewed_as = "review_status" in fields and state_named(source.word("review_status"))
        state = reviewed_as or self.declared_state(source) or State.LIVE
        if state is State.ARCHIVED and fields.get("superseded_by"):
            return State.SUPERSEDED
        if state in RETIRED:
            return state
        if source.path != source.home:
            return State.ARCHIVED
        if source.inbox:
            return State.INBOX
        flagged = fields.get("challenged_by") or NEEDS_REVIEW in map(str.lower, tags_of(source))
        return State.CHALLENGED if state is State.LIVE and flagged else state

    def _links(self, source: Source) -> list[Link]:
        found: list[Link] = []
        block = source.document.block
        written = "[[" in block or "](" in block
        for key, value in source.fields.items():
            if key in self.relation_keys:
                found += source.links(key, *self.relation_keys[key])
            elif key == "links":
                found += self._typed_links(source, value)
            elif key == "status":
                found += _successor_in_status(source)
            elif written and key not in deltas.KEYS and key != "review_note":
                relation = key.replace("_", "-")
                found += (
                    link for text in _texts_in(value) for link in markdown.links_in(text, relation)
                )
        found += markdown.body_links(markdown.without_banners(source.body))
        return found + _original_of(source) if "onflict" in source.name else found

    def _typed_links(self, source: Source, value: Value) -> list[Link]:
        found = []
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                found += _typed_link(source, item)
            else:
                for target in values.texts(item):
                    found += source.link(target, relations.RELATED, self.naming_of(target))
        return found

    def naming_of(self, target: str) -> Naming:
        """Whether a bare entry of `links` promises that its target exists."""
        return Naming.NAME


def tags_of(source: Source) -> tuple[str, ...]:
    tags = source.texts("tags") if "tags" in source.fields else source.texts("tag")
    return tuple([tag.lstrip("#") for tag in tags]) if tags else ()


def _typed_link(source: Source, entry: dict[str, Value]) -> list[Link]:
    if "target" not in entry:
        entry = {key.lower(): value for key, value in entry.items()}
    relation = relation_of(entry) or relations.RELATED
    layer = values.text_in(entry, "layer").lower()
    layer = layer if layer in relations.LAYERS else ""
    return source.link(values.text_in(entry, "target"), relation, Naming.ID, layer)


def relation_of(entry: Value) -> str:
    """The relation of an entry of `links`: `Depends On` and `depends_on` are `depends-on`."""
    return values.text_in(entry, "relation").lower().replace("_", "-").replace(" ", "-")


def _original_of(source: Source) -> list[Link]:
    """The link from a sync tool's conflict copy to the file that it is a copy of."""
    original = _SYNC_COPY.sub("", source.name)
    path = posixpath.join("/", source.folder, original)
    return [Link(path, relations.COPY_OF, "", Naming.PATH)] if original != source.name else []


def _texts_in(value: Value) -> Iterator[str]:
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif value:
            pending += reversed(value.values() if isinstance(value, dict) else value)


def _successor_in_status(source: Source) -> list[Link]:
    if state_named(source.word("status")) is not State.SUPERSEDED:
        return []
    named = re.split(r"(?i)[ _-]by:? |:", source.text("status"), maxsplit=1)[1:]
    return source.link(named[0].strip(" {}"), relations.SUPERSEDED_BY, Naming.NAME) if named else []


def _freshness(source: Source, verified: float | None) -> Freshness | None:
    days = source.value("freshness_days", values.days)
    if verified is None or days is None:
        return None
    stale_at = (verified // DAY + days + 1) * DAY
    return expiring(source, stale_at, f"it needs verifying every {days} days")


def expiring(source: Source, stale_at: float, cause: str) -> Freshness:
    return Freshness(stale_at - source.settings.freshness.due_days * DAY, stale_at, cause)


def hasten(note: Note, freshness: Freshness) -> None:
    """Apply a further rule of staleness; the strictest one counts."""
    if old := note.freshness:
        sooner = min(freshness, old, key=lambda rule: rule.stale_at)
        freshness = Freshness(min(old.due_at, freshness.due_at), sooner.stale_at, sooner.cause)
    note.freshness = freshness


def _read_origins(source: Source, note: Note) -> None:
    fields = source.fields
    origin = fields.get("source")
    agent = values.text_in(origin, "agentId") or values.text_in(fields.get("generated"), "by")
    agent = agent or source.first_text("agent_id", "proposed_by")
    runs = list(values.texts(origin.get("trajectories"))) if isinstance(origin, dict) else []
    runs += source.texts("seen_in")
    if "provenance" in fields:
        runs += (
            values.text_in(entry, "source_id") for entry in values.mappings(fields["provenance"])
        )
    retracted = ("", *source.texts("retracted_sources"))
    runs = [run for run in dict.fromkeys(runs) if run not in retracted]
    note.author = agent or source.text("author")
    note.origins = tuple(runs if agent in retracted or agent in runs else [agent, *runs])
    note.sources = max(
        len(runs), min(len(note.origins), 1), source.value("source_count", values.count) or 0
    )


def _read_banners(source: Source, note: Note) -> None:
    for banner in markdown.banners(source.body):
        changed = re.search(r"CHANGED_FILE (.+?) -->", banner["text"])
        rule = changed[1] if changed else banner["name"]
        note.signals += (Signal("banner", f"{banner['name']} changed", banner["name"]),)
        note.links += (Link(rule, relations.AMENDS, ""),)


def _read_review(source: Source, note: Note) -> None:
    note.reviewed = source.first_date("reviewed") or note.reviewed
    note.reviewed_by = source.text("reviewed_by") or note.reviewed_by
    note.snoozed_until = source.value("review_after", values.moment) or 0
    pinned = source.text("reviewed_hash")
    if pinned and pinned != version_of(source.document):
        note.changed = True
        note.state = State.CHALLENGED if note.state in SERVED else note.state
