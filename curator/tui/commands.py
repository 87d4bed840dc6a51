"""The actions that work the same on every screen."""

import os
import shlex
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from operator import methodcaller
from typing import TYPE_CHECKING

from rich.text import Text

from curator.model.decision import Decision, Verb
from curator.model.errors import Refused
from curator.model.plan import Plan
from curator.tui import deciding, finding, history
from curator.tui.actions import ACTIONS, SCREENS
from curator.tui.dialogs.form import Field, Form
from curator.tui.dialogs.picker import Choice, Picker, among
from curator.tui.dialogs.reader import Reader
from curator.tui.draw.text import beside, plain, row, wrapped
from curator.tui.pane import Reaction

if TYPE_CHECKING:
    from curator.tui.app import CuratorApp


def _help(app: "CuratorApp") -> Reaction:
    def column(groups: list[str], width: int) -> Iterator[Text]:
        for group in groups:
            yield plain(group, "heading")
            for action in (a for a in ACTIONS.values() if a.group == group):
                keys = " ".join(app.keymap.keys(action.name)[:2])
                yield from wrapped(
                    plain(action.help),
                    width,
                    plain(f"{keys if len(keys) < 11 else keys.split()[0]:<11}", "key"),
                )
            yield row()

    def draw(width: int) -> Iterator[Text]:
        groups = [group for group, _ in groupby(action.group for action in ACTIONS.values())]
        if width < 100:
            return column(groups, width)
        half = (width - 2) // 2
        return beside(
            [column(groups[::2], half), column(groups[1::2], half)], [half, half], row("  ")
        )

    return app.open(Reader("Keys", draw))


def _palette(app: "CuratorApp") -> Reaction:
    choices = [
        Choice(plain(action.help), " ".join(app.keymap.keys(name)[:1]), partial(app.perform, name))
        for name, action in ACTIONS.items()
        if app.handler_for(name)
        and (action.group != "Move" or name in SCREENS)
        and name != "palette"
    ]
    return app.open(Picker("Commands", among(choices), verb="run"))


def _theme(app: "CuratorApp") -> Reaction:
    def choose(name: str) -> None:
        app.wear(app.themes.load(name))
        if not app.is_headless:
            app.vault.remember("theme", name)
        app.say(f"The theme is now {name}.")

    choices = [
        Choice(plain(name), "current" * (name == app.look.name), partial(choose, name))
        for name in sorted(app.themes.names(), key=lambda name: name != app.look.name)
    ]
    return app.open(Picker("Theme", among(choices)))


def _edit(app: "CuratorApp") -> None:
    path = app.view.require_focus().page.note.path
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if app.vault.read_only or not editor or app.is_headless:
        raise Refused(
            app.vault.read_only
            or (
                "there is no terminal to edit in"
                if editor
                else "set $EDITOR to the editor that you use"
            )
        )
    failure = None
    with app.suspend():  # an exception in here would leave the terminal suspended
        try:
            subprocess.run(
                [*shlex.split(editor, posix=os.name != "nt"), app.vault.root / path], check=False
            )
        except (OSError, ValueError) as error:
            failure = error
    app.vault.refresh([path])
    app.view.reload()
    if failure:
        raise Refused(f"the editor {editor} cannot be run: {failure}")


def _copy_path(app: "CuratorApp") -> None:
    path = app.view.require_focus().page.note.path
    app.copy_to_clipboard(str(app.vault.root / path))  # by OSC 52, so it works over ssh
    app.say(f"Copied the path of {path}")


def _raw(app: "CuratorApp") -> None:
    app.shows_raw = not app.shows_raw
    app.view.reload()


def _reason(app: "CuratorApp") -> Reaction:
    def keep(values: dict[str, str]) -> None:
        app.reason = values["reason"]

    return app.open(Form("Why? The next decision records it", [Field("reason", app.reason)], keep))


def _retract(app: "CuratorApp") -> Reaction:
    focus = app.view.looking_at
    field = Field("origin", focus.page.note.author if focus else "", "an agent, a run or a source")

    def retract(values: dict[str, str]) -> Reaction:
        return deciding.carry_out(app, Decision(Verb.RETRACT, (values["origin"],)), preview=True)

    return app.open(
        Form(
            "Retract all that came from",
            [field],
            retract,
            verb="preview",
            complete=app.vault.completion,
        )
    )


def _tidy(app: "CuratorApp") -> None:
    """It looks at the whole vault, so it is planned on a thread."""

    def plan() -> None:
        try:
            with app.vault.on_this_thread():
                found = app.vault.plan(Decision(Verb.TIDY))
        except Refused as refusal:
            app.in_turn(partial(app.say, f"{refusal}.", "bad"))
        else:
            app.in_turn(partial(offer, found))

    def offer(found: Plan) -> Reaction:
        app.say("" if found.steps else "There is nothing to tidy.")
        return deciding.confirm(app, found, explicit=True) if found.steps else None

    app.say("Working out what to tidy…")
    app.run_worker(plan, thread=True, group="tidy", exclusive=True)


def _fork(app: "CuratorApp") -> Reaction:
    focus = app.view.require_focus()
    note = focus.page.note
    app.vault.skill_history(note.path)  # refuses a note that is no skill

    def fork(values: dict[str, str]) -> Reaction:
        return deciding.carry_out(
            app, Decision(Verb.FORK, (note.path,), destination=values["name"], seen=focus.seen)
        )

    def merge() -> None:
        app.say(f"Proposed as {app.vault.propose_merge(note.path).path}")
        app.reload()

    ask_name = partial(
        app.open,
        Form(f"Fork {note.name} as a draft", [Field("name", f"{note.name}-")], fork, verb="fork"),
    )
    if not focus.page.fields.get("derived_from"):
        return ask_name()
    choices = [
        Choice(plain("Propose merging it back"), "", merge),
        Choice(plain("Fork it again"), "", ask_name),
    ]
    return app.open(Picker(f"{note.name} is a fork", among(choices)))


COMMANDS: dict[str, Callable[["CuratorApp"], Reaction]] = {
    **{verb.value: partial(deciding.decide, verb=verb) for verb in Verb if verb.value in ACTIONS},
    **{name: methodcaller("go_to", name) for name in SCREENS},
    "undo": lambda app: app.undo(),
    "redo": lambda app: app.record(app.vault.redo()),
    "search": lambda app: finding.pick_note(app, "Search", app.explore),
    "explore": lambda app: app.explore(app.view.require_focus().page.note.path),
    "tidy": _tidy,
    "quit": lambda app: app.exit(),
    "history": history.journal,
    "note_history": history.of_note,
    "versions": history.versions,
    "help": _help,
    "palette": _palette,
    "theme": _theme,
    "edit": _edit,
    "copy_path": _copy_path,
    "raw": _raw,
    "reason": _reason,
    "retract": _retract,
    "fork": _fork,
}
