"""Decisions on the items that a format raises about a note, rather than on the note itself."""

from curator.formats.changeset import Draft
from curator.model.decision import VS_EXPECTED, Proposal
from curator.model.errors import Refused
from curator.model.item import Item
from curator.notes import markdown, values
from curator.review.decisions import approving
from curator.review.decisions.case import Case, Skipped
from curator.review.proposing import drafted


def remove_banner(case: Case, draft: Draft, item: Item) -> None:
    case.judge(draft)
    draft.set_body(markdown.without_banners(draft.body, item.subject))


def answer_request(case: Case, draft: Draft, *, granted: bool) -> None:
    case.concern(draft)
    draft.format.answer_request(draft, granted=granted)


def weigh_exception(case: Case, draft: Draft, item: Item, *, draft_delta: bool) -> None:
    seen = values.count(str(draft.get("frequency_observed")))
    case.judge(draft)
    draft.set("reviewed_frequency", seen)
    if draft_delta:
        proposal = Proposal(
            text=f"Exception: {draft.note.title.rstrip('.')}.",
            target=item.related[0],
            reason=f"{draft.note.name} was seen {seen} times",
            by=case.changes.reviewer,
        )
        path, text, exists = drafted(case.space, proposal)
        if not exists:
            case.concern(case.changes.create(path, text))


def record_outcome(case: Case, draft: Draft) -> None:
    keys = {"outcome": case.decision.reason} | {k: v for k, v in case.decision.keys.items() if v}
    if not keys["outcome"]:
        raise Refused(f"say what came of {draft.note.name}: --set outcome=TEXT")
    if keys.get("vs_expected", "unclear") not in VS_EXPECTED:
        raise Refused(f"vs_expected is one of {', '.join(VS_EXPECTED)}")
    case.judge(draft)
    approving.write_keys(case, draft, keys)
    if any(signal.kind == "outcome-due" for signal in draft.current().signals):
        raise Refused(f"{keys['outcome']!r} is a placeholder, not an outcome")


def repair(case: Case, draft: Draft) -> None:
    if not any(problem.repairable for problem in draft.note.problems):
        raise Refused(f"{draft.note.path} has no problem with a safe repair; edit it")
    try:
        draft.repair()
    except Refused as refusal:
        raise Skipped(str(refusal)) from None
    case.concern(draft)
