"""How each decision is written, unless a note's format says otherwise."""

import posixpath
from collections.abc import Callable
from typing import Any, ClassVar

from msgspec import Struct

from curator.formats.changeset import Draft
from curator.formats.reading import NEEDS_REVIEW, relation_of, state_named
from curator.formats.source import inbox_above, word_of
from curator.formats.tree import ancestors, minimem_serves
from curator.model import relations
from curator.model.errors import Refused
from curator.model.note import RETIRED, State
from curator.model.trust import age_of
from curator.notes import values, yaml
from curator.notes.yaml import Value

_REFERRING_KEYS = ("links", "related", "evidence", "depends_on")
_MERGED_KEYS = ("tags", "entities", "domain", "aliases", "provenance", "sources", "seen_in")
Names = Callable[[str], bool]  # whether a reference, as written, names a certain note


class Hints(Struct, frozen=True):
    """What the vault's own vocabulary suggests for an unfiled note."""

    id: str
    domains: list[str] = []
    entities: list[str] = []
    tags: list[str] = []


class Spelling:
    live_status: ClassVar[str] = "accepted"
    retired_status: ClassVar[str | None] = None  # the tool's one word for it, if it has only one
    ignores_status: ClassVar[bool] = False  # then a retired note must move out as well
    names_challenger: ClassVar[bool] = True  # else its flag does not say who raised it
    block_lists: ClassVar[bool] = False

    def unit(self, path: str) -> str:
        """What moves when the note does."""
        return path

    def finish(self, draft: Draft) -> None:
        """Follow up on any change to a note: other files to update, and notices."""

    def status_key(self, draft: Draft) -> str:
        """`status`, unless it already means something else there."""
        status = draft.get("status")
        state = state_named(word_of(status))
        if state in RETIRED:
            return "status"  # a `review_status` beside it only says more exactly how
        taken = status is not None and state is None
        return "review_status" if taken or draft.has("review_status") else "status"

    def set_status(self, draft: Draft, status: str) -> None:
        key = self.status_key(draft)
        draft.set(key, status)
        if key == "status":
            draft.remove("review_status")

    # Approving

    def suggested_keys(self, draft: Draft, hints: Hints) -> dict[str, Any]:
        """The keys that an inbox note lacks and should get."""
        return {}

    def folder_for(self, draft: Draft) -> str:
        """Where an approved note belongs."""
        folder = posixpath.dirname(self.unit(draft.path))
        return posixpath.dirname(inbox) if (inbox := inbox_above(folder)) else folder

    def approve(self, draft: Draft) -> Draft:
        """Accept a waiting note, and return the note that will be served."""
        self.set_status(draft, self.live_status)
        self.clear_flag(draft)
        return draft

    def clear_flag(self, draft: Draft) -> None:
        draft.remove("challenged_by")
        drop_tag(draft, NEEDS_REVIEW)
        if state_named(word_of(draft.get(self.status_key(draft)))) is State.CHALLENGED:
            self.set_status(draft, self.live_status)

    def challenge(self, draft: Draft, cause: str, successor: str | None) -> None:
        add_one(draft, "challenged_by", cause)

    def withdraw_challenge(self, draft: Draft, names: Names) -> None:
        draft.discard("challenged_by", _naming(names))

    # Freshness

    def verify(self, draft: Draft) -> None:
        draft.set("last_verified", draft.changes.today)
        try:
            values.days(word_of(draft.get("freshness_days")))
        except ValueError:
            draft.set("freshness_days", draft.changes.settings.freshness.default_days)

    def restart_clock(self, draft: Draft) -> None:
        """After an approval, which must not leave its note stale."""
        if age_of(draft.current(), draft.changes.now.timestamp()) == "stale":
            self.verify(draft)

    def reinforce(self, draft: Draft, origin: str) -> None:
        """Count one more source for the note."""
        draft.add("seen_in", origin)
        if draft.note.confidence is not None:
            draft.set("confidence", reinforced(draft, draft.note.confidence))

    # Retiring

    def retire(self, draft: Draft, state: State, by: str | None, reason: str) -> None:
        previous = draft.get(self.status_key(draft))
        if previous is None:
            draft.remove("previous_status")
        else:
            kept = word_of(previous) if isinstance(previous, dict) else previous
            draft.set("previous_status", kept)
        self.set_status(draft, self.status_for(draft, state, by))
        if by:
            draft.set("superseded_by" if state is State.SUPERSEDED else "invalidated_by", by)
        if draft.current().state is not state:  # the tool's word is less exact than the decision
            draft.set("review_status", state.value)
        if self.is_served_when_retired(draft):
            draft.move_out()

    def is_served_when_retired(self, draft: Draft) -> bool:
        """Whether only a move keeps the note from agents."""
        root = draft.changes.tree.root
        return self.ignores_status or any(
            minimem_serves(root / folder) for folder in ancestors(draft.note.home)
        )

    def status_for(self, draft: Draft, state: State, by: str | None) -> str:
        return self.retired_status or state.value

    def succeed(self, draft: Draft, loser: str) -> None:
        add_one(draft, "supersedes", loser)

    def withdraw_succession(self, draft: Draft, names: Names) -> None:
        draft.discard("supersedes", _naming(names))
        draft.discard("links", lambda link: is_link(link, relations.SUPERSEDES, names))

    def restore(self, draft: Draft) -> None:
        key, previous = self.status_key(draft), word_of(draft.get("previous_status"))
        if previous and state_named(previous) not in RETIRED:
            self.set_status(draft, str(draft.get("previous_status")))
        elif draft.has("reviewed_hash"):
            draft.remove(key, "review_status")  # it had none before curator retired it
        elif draft.has(key):
            self.set_status(draft, self.live_status)
        if draft.get("previous_confidence"):
            draft.set("confidence", yaml.typed(draft.get("previous_confidence")))
        draft.remove("superseded_by", "invalidated_by")
        draft.remove("previous_status", "previous_confidence", "previous_path")
        draft.move_to(draft.note.home)

    # Pairs

    def coexist(self, draft: Draft, other: Draft, name: str, scope: str) -> None:
        draft.add("coexists_with", name)

    def dismiss(self, draft: Draft, other: Draft, name: str) -> None:
        draft.add("distinct_from", name)

    def absorb(self, keeper: Draft, other: Draft, names_keeper: Names) -> None:
        """Give the keeper of two duplicates the other's sources, tags and links."""
        for key in (*_MERGED_KEYS, *_REFERRING_KEYS):
            for item in other.items(key):
                name = item if isinstance(item, str) else values.text_in(item, "target")
                is_flag = key == "tags" and name in (NEEDS_REVIEW, "stale")
                if not is_flag and not (key in _REFERRING_KEYS and names_keeper(name)):
                    copy = item if isinstance(item, str) else yaml.typed(item)
                    keeper.add(key, copy, block=self.block_lists)
        known = keeper.current().origins
        for origin in other.note.origins:
            if origin not in known:
                self.add_origin(keeper, origin, other)

    def add_origin(self, draft: Draft, origin: str, other: Draft) -> None:
        draft.add("seen_in", origin)

    def drop_embedded(self, draft: Draft, retired: Draft) -> bool:
        """Remove the note's copy of a retired one, if it is no more than a copy."""
        return False

    def amended(self, draft: Draft, bump: str, reason: str) -> None:
        """Record that a delta changed the note."""

    def answer_request(self, draft: Draft, *, granted: bool) -> None:
        raise Refused(f"{draft.note.name} is no skill")

    def settle_report(self, report: Draft, loser: int | None) -> None:
        """Close a record that reported a pair. `loser` counts its targets from 0."""
        report.set("status", "resolved")


def _naming(names: Names) -> Callable[[Value], bool]:
    return lambda item: isinstance(item, str) and names(item)


def is_link(link: Value, relation: str, names: Names) -> bool:
    return relation_of(link) == relation and names(values.text_in(link, "target"))


def add_one(draft: Draft, key: str, name: str) -> None:
    """Add to a key that is a scalar while it holds one name."""
    if draft.get(key) is None:
        draft.set(key, name)
    else:
        draft.add(key, name)


def drop_tag(draft: Draft, tag: str) -> None:
    for key in ("tags", "tag"):
        draft.discard(key, lambda item: word_of(item).lstrip("#") == tag)


def reinforced(draft: Draft, confidence: float) -> float:
    share = draft.changes.settings.bank.reinforcement
    return round((1 - share) * confidence + share, 4)
