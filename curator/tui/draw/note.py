"""A note for reading: what it says, how far to trust it, and what a renderer would hide."""

import re
from collections.abc import Iterator

from rich.text import Text

from curator.model.note import RETIRED, WAITING, Note, Page, State
from curator.model.time import ago
from curator.model.words import counted, has_unseen
from curator.tui.draw.markdown import rendered
from curator.tui.draw.text import bar, paragraph, plain, row, rule, wrapped
from curator.vault import Vault

_SIGNS = {"waiting": "○", "live": "●", "challenged": "!", "retired": "×", "unreadable": "?"}
_COMMENT = re.compile(
    r"(?:<!--(?! proposed-update:)|^%%|^\[[^\]\n]{0,99}\]: *(?:#|<>))(.{0,160})", re.M
)
LEGEND = "● live  ! challenged  ○ waiting  × retired  ? missing"


def short_name(path: str) -> str:
    return path.removesuffix("/SKILL.md").rpartition("/")[2].removesuffix(".md")


def _standing(state: State) -> str:
    if state in WAITING:
        return "waiting"
    return "retired" if state in RETIRED or state is State.RECORD else state.value


def state_sign(state: State) -> Text:
    return plain(_SIGNS[_standing(state)], f"state.{_standing(state)}")


def state_label(state: State) -> Text:
    return row(state_sign(state), (f" {state}", f"state.{_standing(state)}"))


def trust(vault: Vault, note: Note, width: int, resting: int = 0) -> Iterator[Text]:
    """State, confidence, age, sources and dependants, in as few rows as fit."""
    now, facts = vault.clock().timestamp(), [state_label(note.state)]
    if (confidence := vault.effective_confidence(note)) is not None:
        style = "good" if confidence >= 0.6 else "warning" if confidence >= 0.35 else "bad"
        facts.append(row(bar(confidence, 8, style), f" {confidence:.2f}"))
        if f"{note.confidence:.2f}" != f"{confidence:.2f}":
            facts.append(plain(f"(stored {note.confidence:.2f})", "muted"))
    if (age := vault.age(note)) in ("due", "stale"):
        facts.append(plain(age, "bad" if age == "stale" else "warning"))
    dated = (
        ("checked", note.verified)
        if note.verified != note.created and note.verified
        else ("written", note.created)
    )
    words = (
        note.sources and counted(note.sources, "source"),
        dated[1] and f"{dated[0]} {ago(dated[1], now)}",
        note.author and f"by {note.author}",
        note.reviewed_by and f"reviewed by {note.reviewed_by}",
        note.snoozed_until > now and f"snoozed, back {ago(note.snoozed_until, now)}",
    )
    facts += (plain(str(word), "muted") for word in words if word)
    if resting:
        facts.append(
            plain(f"{counted(resting, 'note')} rest{'s' * (resting == 1)} on it", "warning")
        )
    line = Text()
    for fact in facts:
        if line and line.cell_len + 2 + fact.cell_len > width:
            yield line
            line = Text()
        line = row(line, "  " if line else "", fact)
    yield line


def warning(message: str, width: int, style: str = "warning") -> Iterator[Text]:
    return wrapped(plain(message, style), width, plain("! ", style))


def alerts(page: Page, width: int) -> Iterator[Text]:
    if comments := _COMMENT.findall(page.body):
        start = comments[0].partition("-->")[0].strip()
        hidden = f"Has {counted(len(comments), 'hidden comment')} that an agent would read"
        yield from warning(
            f"{hidden}: “{start[:80]}…”" if start else f"{hidden}; see below.", width
        )
    if has_unseen(page.text.removeprefix("\ufeff")):
        yield from warning("Has invisible or control characters; shown as symbols.", width)


def raw(text: str, width: int) -> Iterator[Text]:
    lines = text.removeprefix("\ufeff").removesuffix("\n").split("\n")
    digits = len(str(len(lines)))
    for number, line in enumerate(lines, 1):
        yield from wrapped(
            plain(line.removesuffix("\r")), width, plain(f"{number:>{digits}} ", "muted")
        )


def reading(
    page: Page, width: int, raw_key: str, marks: re.Pattern[str] | None = None, said: str = ""
) -> Iterator[Text]:
    """The body, rendered, and under it the frontmatter. A title already `said` is left out."""
    yield from alerts(page, width)
    if targets := page.body.count("]("):
        hidden = f"{counted(targets, 'link target')} not shown: {raw_key} shows the raw text."
        yield from paragraph(hidden, width, "muted")
    yield Text()
    body, title = page.body, page.note.title
    if title == said:
        body = re.sub(rf"\A\s*#+ {re.escape(title)}[ \r]*$", "", body, flags=re.MULTILINE)
    elif title not in body[:2000]:
        yield from wrapped(plain(title, "heading"), width)
        yield Text()
    yield from rendered(body, width, marks)
    head = page.text[: len(page.text) - len(page.body)].removeprefix("\ufeff").strip()
    if head:
        yield Text()
        yield rule("frontmatter", width)
        yield from paragraph(head.removeprefix("---").removesuffix("---").strip(), width, "muted")
