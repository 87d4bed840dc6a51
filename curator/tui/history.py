"""Dialogs about the past: the journal, one note's history, and a skill's versions."""

from functools import partial
from typing import TYPE_CHECKING

from curator.model.decision import Decision, Verb
from curator.model.errors import Refused
from curator.model.found import SkillVersion
from curator.model.plan import Entry
from curator.tui import deciding
from curator.tui.dialogs.picker import Choice, Picker, among
from curator.tui.dialogs.reader import Reader
from curator.tui.draw.diff import plan_diff, text_diff
from curator.tui.draw.text import Rows, paragraph, plain, row, wrapped
from curator.tui.pane import Reaction

if TYPE_CHECKING:
    from curator.tui.app import CuratorApp

_MOST_ENTRIES = 200


def journal(app: "CuratorApp") -> Reaction:
    undone = app.vault.undone()

    def show(entry: Entry) -> Reaction:
        stands = not entry.plan.target and entry.id not in undone
        undo = partial(app.undo, entry.id) if stands else None
        return app.open(
            Reader(
                entry.plan.summary, partial(plan_diff, entry.plan), undo, "undo this", explicit=True
            )
        )

    choices = [
        Choice(
            row(
                (f"{entry.id:>4} ", "muted"),
                (
                    entry.plan.summary + " (undone)" * (entry.id in undone),
                    "muted" if entry.plan.target or entry.id in undone else "",
                ),
            ),
            f"{entry.at:%Y-%m-%d %H:%M}  {entry.by}",
            partial(show, entry),
        )
        for entry in app.vault.log(_MOST_ENTRIES)
    ]
    for message in app.vault.journal_damage(_MOST_ENTRIES)[:1]:
        app.say(message, "bad")
    return app.open(
        Picker(
            "History",
            among(choices),
            verb="show",
            tip="" if choices else "Nothing has been decided yet.",
        )
    )


def of_note(app: "CuratorApp") -> Reaction:
    note = app.view.require_focus().page.note
    events, no_git = app.vault.history(note.path), app.vault.git_status()

    def draw(width: int) -> Rows:
        for event in events:
            lead = plain(f"{event.at:%Y-%m-%d %H:%M}  {event.source:<8}", "muted")
            yield from wrapped(row(event.summary, (f"  {event.by}", "muted")), width, lead)
        if not events:
            yield plain("No decision or commit has touched it.")
        if no_git:
            yield from paragraph(f"No commits are shown: {no_git}", width, "muted")

    return app.open(Reader(f"History of {note.name}", draw))


def versions(app: "CuratorApp") -> Reaction:
    focus = app.view.require_focus()
    page = focus.beside[0] if focus.page.note.delta and focus.beside else focus.page
    kept = app.vault.skill_history(page.note.path)
    current = next(version for version in kept if version.current)

    def show(version: SkillVersion) -> Reaction:
        if version.current:
            raise Refused(f"{version.version} is the current version")
        decision = Decision(
            Verb.ROLLBACK, (page.note.path,), version=version.version, seen=focus.seen
        )
        drawing = partial(text_diff, f"{current.text}\n", f"{version.text}\n")
        title = f"{page.note.name}: from {current.version} back to {version.version}"
        return app.open(
            Reader(
                title,
                drawing,
                partial(deciding.carry_out, app, decision),
                "roll back",
                explicit=True,
            )
        )

    choices = [
        Choice(
            row((v.version, "bold"), (" current" * v.current, "good"), f"  {v.changelog}"),
            v.created,
            partial(show, v),
        )
        for v in reversed(kept)
    ]
    return app.open(Picker(f"Versions of {page.note.name}", among(choices), verb="compare"))
