"""From a key to a decision: which notes it is about, what it must ask first, and what to show."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec
from rich.text import Text

from curator.model.decision import VS_EXPECTED, Decision, Verb
from curator.model.errors import NeedsForce, Refused
from curator.model.item import Item
from curator.model.plan import Plan, Write
from curator.model.words import listed
from curator.tui import finding
from curator.tui.dialogs.form import Field, Form
from curator.tui.dialogs.reader import Reader
from curator.tui.draw.diff import consequences, gist, plan_diff
from curator.tui.draw.note import short_name, warning
from curator.tui.draw.text import fitted, row
from curator.tui.pane import Reaction
from curator.tui.views.base import Focus

if TYPE_CHECKING:
    from curator.tui.app import CuratorApp

_RETIRING = (Verb.SUPERSEDE, Verb.MERGE, Verb.ARCHIVE, Verb.INVALIDATE)
_ABOUT_THE_NOTE = (Verb.RESTORE, Verb.ADJUST, Verb.PROMOTE)  # whichever item shows it


def decide(app: "CuratorApp", verb: Verb) -> Reaction:
    view = app.view
    if app.vault.read_only:
        raise Refused(app.vault.read_only)
    if marked := view.marked():
        return _decide_marked(app, verb, marked)
    focus = view.require_focus()
    view.require_read()
    item, note = focus.item, focus.page.note
    if item and item.kind == "replaced" and verb is Verb.SUPERSEDE:
        verb = Verb.APPROVE
    if item and verb not in (*item.verbs, *_ABOUT_THE_NOTE):
        raise Refused(_why_not(app, verb, item))
    subjects, by = _subjects(verb, focus)
    options = focus.options if verb is Verb.APPROVE else {}
    decision = Decision(verb, subjects, by, seen=focus.seen, **options)

    def finish(**fields: Any) -> Reaction:
        return carry_out(app, msgspec.structs.replace(decision, **fields))

    def ask(
        title: str, fields: list[Field], then: Callable[[dict[str, str]], Reaction]
    ) -> Reaction:
        return app.open(Form(title, fields, then, verb=verb.value))

    if verb in (Verb.SUPERSEDE, Verb.MERGE) and not by:
        return finding.pick_note(
            app,
            f"Which note takes the place of {note.name}?",
            lambda path: finish(by=path),
            near=note.path,
        )
    if verb is Verb.INVALIDATE and not app.reason:
        return ask(
            f"What shows {listed(map(short_name, subjects))} to be false?",
            [Field("reason")],
            lambda values: finish(**values),
        )
    if verb is Verb.COEXIST and note.topic and len({page.note.topic for page in focus.pages}) == 1:
        scope = Field("scope", placeholder="such as: weddings; empty uses each rule's id")
        return ask(
            f"Where does {focus.pages[0].note.name} hold? This is added to its pattern",
            [scope],
            lambda values: finish(**values),
        )
    if verb is Verb.ADJUST:
        now = {
            key: str(focus.page.fields.get(key) or "") for key in ("confidence", "freshness_days")
        }
        return ask(
            note.name,
            [Field(*pair) for pair in now.items()],
            lambda values: finish(keys={k: v or None for k, v in values.items() if v != now[k]}),
        )
    if verb is Verb.APPROVE and item and item.kind == "outcome-due":
        fields = [
            Field("outcome"),
            Field("vs_expected", placeholder=", ".join(VS_EXPECTED)),
            Field("lessons_learned"),
        ]
        return app.open(
            Form(
                f"What came of: {note.title}",
                fields,
                lambda values: finish(keys=values),
                verb="record",
                complete=_complete_outcome,
            )
        )
    return finish()


def _complete_outcome(field: str, start: str) -> str | None:
    return next(
        (word for word in VS_EXPECTED if field == "vs_expected" and word.startswith(start)), None
    )


def _why_not(app: "CuratorApp", verb: Verb, item: Item) -> str:
    offered = ", ".join(f"{other} ({app.keymap[other]})" for other in item.verbs)
    return f"{verb} does not apply to this {item.kind} item. It takes {offered}"


def _subjects(verb: Verb, focus: Focus) -> tuple[tuple[str, ...], str | None]:
    """The decision's subjects, and the note that stays."""
    item, picked = focus.item, focus.page.note.path
    paths = tuple(page.note.path for page in focus.pages)
    if item is None or verb in _ABOUT_THE_NOTE:
        return (picked,), None
    if len(paths) > 1 and verb in _RETIRING:
        return tuple(
            path for path in paths if path != picked
        ), None if verb is Verb.ARCHIVE else picked
    if len(paths) > 2 and verb in (Verb.COEXIST, Verb.DISMISS):
        return paths, None
    if item.kind in ("new", "note") and verb in (Verb.SUPERSEDE, Verb.MERGE):
        if not focus.beside:
            raise Refused("this note contradicts or repeats no other")
        rival = focus.beside[0].note.path
        return ((rival,), picked) if verb is Verb.SUPERSEDE else ((picked,), rival)
    return (picked if verb in _RETIRING else item.id,), None


def _decide_marked(app: "CuratorApp", verb: Verb, marked: list[Item]) -> Reaction:
    if verb in (Verb.SUPERSEDE, Verb.MERGE, *_ABOUT_THE_NOTE):
        raise Refused(f"{verb} is decided one at a time; {app.keymap['back']} drops the marks")
    for item in marked:
        if verb not in item.verbs:
            raise Refused(f"{item.title}: {_why_not(app, verb, item)}")
    paths = {path for item in marked for path in item.notes}
    seen = {path: text for path, text in app.view.seen_when_marked.items() if path in paths}
    return carry_out(
        app, Decision(verb, tuple(item.id for item in marked), seen=seen), preview=True
    )


def carry_out(app: "CuratorApp", decision: Decision, *, preview: bool = False) -> Reaction:
    """Apply at once, since undo is one key, unless more than the shown notes would change."""
    decision = msgspec.structs.replace(decision, reason=decision.reason or app.reason)
    try:
        plan = app.vault.plan(decision)
    except NeedsForce as doubt:
        plan = app.vault.plan(msgspec.structs.replace(decision, force=True))
        drawing = partial(_previewed, plan, f"{doubt}. Apply it to the text as it is now?")
        return app.open(
            Reader(
                "Approve anyway?",
                drawing,
                partial(app.apply, plan),
                "approve anyway",
                explicit=True,
            )
        )
    if not plan.steps:
        app.say("There is nothing to change.")
        return None
    replaces_body = decision.verb is Verb.INVALIDATE and any(
        isinstance(step, Write) and step.before is None for step in plan.steps
    )
    if preview or replaces_body or set(plan.further) - decision.seen.keys():
        return confirm(app, plan)
    app.apply(plan)
    return None


def confirm(app: "CuratorApp", plan: Plan, *, explicit: bool = False) -> Reaction:
    title = f"{plan.verb.title()}: nothing is written yet"
    return app.open(
        Reader(
            title,
            partial(_previewed, plan, ""),
            partial(app.apply, plan),
            plan.verb,
            explicit=explicit,
        )
    )


def _previewed(plan: Plan, doubt: str, width: int) -> Iterator[Text]:
    yield from warning(doubt, width) if doubt else ()
    yield from consequences(plan, width)
    yield from (fitted(line, width) for line in gist(plan))
    yield row()
    yield from plan_diff(plan, width)
