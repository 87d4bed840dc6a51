"""A hash of what a note says, which approvals are pinned to."""

import hashlib
import re
from functools import lru_cache

import msgspec

from curator.notes.document import Document
from curator.notes.markdown import without_banners

# Only a person's decision writes these.
REVIEW_KEYS = frozenset(
    [
        "reviewed",
        "reviewed_by",
        "reviewed_hash",
        "reviewed_frequency",
        "review_note",
        "review_status",
        "review_after",
        "review_format",
        "coexists_with",
        "distinct_from",
        "retracted_sources",
    ]
)
A_PERSONS_KEYS = REVIEW_KEYS | {"verified", "loadout"}  # with those that formats add
# Any key that is not listed here counts as something that the note claims.
_BOOKKEEPING = re.compile(
    r"id|type|status|tags?|domains?|entities|alias(?:es)?|links|related|pattern|cssclass(?:es)?"
    r"|confidence|freshness_days|stale_after|verified|generated|date|created|updated|modified"
    r"|(?:creation|modification|invalidated)_date|date_(?:created|modified|updated)|timestamp"
    r"|(?:created|updated|modified|captured|accessed)_at|lastmod|invalidated_reason"
    r"|last_(?:verified|ref|updated|modified|accessed|used|seen)|refs|(?:source|access|usage)_count"
    r"|sources?|provenance|frequency_observed|supersedes|(?:superseded|challenged|invalidated)_by"
    r"|contradicts|previous_\w+|loadout|version|parent_version|seen_in|promoted_from"
)


@lru_cache(maxsize=1024)
def _bears_claim(key: str) -> bool:
    return key not in REVIEW_KEYS and not _BOOKKEEPING.fullmatch(key)


def version_of(document: Document) -> str:
    claims = {key: value for key, value in document.fields.items() if _bears_claim(key)}
    body = without_banners(document.body).replace("\r\n", "\n").strip()
    return hashlib.sha256(msgspec.json.encode([claims, body], order="sorted")).hexdigest()[:16]
