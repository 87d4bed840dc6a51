"""The app: it holds the screens, takes keys strictly in order, and reports what happened."""

import gc
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from importlib import import_module
from inspect import isawaitable

from rich.console import Console
from rich.text import Text
from rich.theme import Theme as Styles
from textual import events
from textual.app import App, ComposeResult
from textual.containers import Container

from curator.model.errors import Changed, Refused
from curator.model.found import News
from curator.model.item import QUEUES
from curator.model.plan import Entry, Move, Plan, Write
from curator.model.words import counted, visible
from curator.tui.actions import ACTIONS, SCREENS, decides
from curator.tui.bars import TALL_FROM, Keys, Status, Tabs
from curator.tui.commands import COMMANDS
from curator.tui.dialogs.base import Dialog
from curator.tui.dialogs.reader import Reader
from curator.tui.draw.diff import text_diff
from curator.tui.draw.text import paragraph, plain, row
from curator.tui.keys import Keymap, key_of
from curator.tui.pane import Pane, Reaction
from curator.tui.themes import Look, Themes
from curator.tui.views.base import View
from curator.tui.views.graph import GraphView
from curator.vault import Vault

_REVIEW_QUEUES = SCREENS[:3]


class CuratorApp(App[None]):
    CSS_PATH = "app.tcss"
    TITLE = "curator"
    ENABLE_COMMAND_PALETTE = False  # curator's own is made from the table of actions
    AUTO_FOCUS = None
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (110, "medium"), (170, "wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "short"), (TALL_FROM, "tall")]  # noqa: RUF012

    def __init__(
        self,
        vault: Vault,
        *,
        place: str = "",
        screen: str | None = None,
        theme: str | None = None,
        follow: bool = True,
    ) -> None:
        super().__init__()
        self.vault: Vault = vault
        self.keymap = Keymap(vault.settings.keys, vault.config.origin_of)
        self.themes = Themes(vault.config_folder())
        asked_by = "--theme" if theme else f"{vault.config.origin_of('theme')}: theme"
        self.wear(self.themes.load(theme or vault.settings.theme, asked_by))
        self.shows_raw = False
        self.reason = ""  # for the next decision
        self._told: set[str] = set()  # notices, each of which is given once
        self.entries: list[Entry] = []  # all that this run has journalled
        self._place, self._follow = place or vault.root.name, follow
        self.counts = self._count_queues()
        self._showing = screen or next((q for q in _REVIEW_QUEUES if self.counts[q]), "dashboard")
        self._views: dict[str, View] = {}
        self._tabs, self._status, self._keys = Tabs("tabs"), Status(), Keys("keys")
        self._following = ExitStack()

    @property
    def view(self) -> View:
        if self._showing not in self._views:
            module = import_module(f"curator.tui.views.{self._showing}")
            self._views[self._showing] = getattr(module, f"{self._showing.title()}View")(self.vault)
        return self._views[self._showing]

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield Container(self.view, id="views")
        yield self._status
        yield self._keys

    async def on_mount(self) -> None:
        await self.attempt(self._start)

    def _start(self) -> None:
        self.view.reload()
        if self._follow:
            self.call_after_refresh(self._start_following)
        if message := self.vault.recover() or self.vault.unfinished():
            self.say(message, "warning")
            self.reload()

    def _start_following(self) -> None:
        gc.freeze()  # from the first frame on, collections are small enough to fit between keys
        gc.set_threshold(10_000)
        follower = self.vault.follow(lambda news: self.in_turn(partial(self._hear, news)))
        self._following.enter_context(closing(follower))

    def on_resize(self) -> None:
        self.in_turn(lambda: None)  # which fits the bars again

    def on_unmount(self) -> None:
        self._following.close()

    def _hear(self, news: News) -> None:
        self._status.progress = news.progress
        if news.warning:
            self.say(news.warning, "warning")
        if news.changed or news.idle:
            self.counts = self._count_queues()
            self.view.catch_up()

    # Keys

    async def on_event(self, event: events.Event) -> None:
        """Each key is handled to its end before the next, so none lands on the wrong thing."""
        screen = self.screen if self.screen_stack else None
        if isinstance(event, events.Key) and not event.is_forwarded:
            await self.press(key_of(event))
        elif isinstance(event, events.Paste) and isinstance(screen, Dialog):
            screen.type_text(event.text)
        else:
            await super().on_event(event)

    async def press(self, key: str) -> None:
        if isinstance(dialog := self.screen, Dialog):
            await self.attempt(
                dialog.close if key in ("escape", "ctrl+c") else partial(dialog.take, key)
            )
        elif action := self.keymap.actions.get(key):
            self._status.message = None
            await self.attempt(partial(self.perform, action))

    def handler_for(self, action: str) -> Callable[[], Reaction] | None:
        command = partial(COMMANDS[action], self) if action in COMMANDS else None
        return getattr(self.view, f"do_{action}", command)

    def perform(self, action: str) -> Reaction:
        if handler := self.handler_for(action):
            return handler()
        if ACTIONS[action].group == "Move":
            return None
        raise Refused(f"“{ACTIONS[action].help}” does not apply on this screen")

    def in_turn(self, work: Callable[[], Reaction]) -> None:
        """Queue work behind the keys already typed. Safe from any thread."""
        self.call_later(self.attempt, work)

    async def attempt(self, work: Callable[[], Reaction]) -> None:
        try:
            if isawaitable(reaction := work()):
                await reaction
        except Changed as error:
            await self._explain(error)
        except Refused as refusal:
            self.say(f"{refusal}".rstrip(".") + ".", "bad")
        self.update_bars()

    async def _explain(self, error: Changed) -> None:
        self.say(f"{error}.", "bad")
        with suppress(Refused):
            self.vault.refresh([error.path])
            self.reload()
        if error.seen is not None and error.found is not None:
            await self.open(
                Reader(
                    f"Nothing was written: {error.path} has changed",
                    partial(text_diff, error.seen, error.found),
                )
            )

    # Screens

    async def go_to(self, name: str, *, reload: bool = True) -> None:
        if name != self._showing:
            self.view.display = False
            self._showing, is_new = name, name not in self._views
            if is_new:
                await self.query_one("#views").mount(self.view)
            self.view.display = True
            if reload:
                self.view.reload()

    def next_view(self) -> Reaction:
        return self.go_to(SCREENS[(SCREENS.index(self._showing) + 1) % len(SCREENS)])

    async def explore(self, path: str) -> None:
        origin = self._showing
        await self.go_to("graph", reload=False)
        graph = self.query_one(GraphView)
        graph.came_from = graph.came_from if origin == "graph" else origin
        graph.visit(path, afresh=origin != "graph")

    async def open(self, dialog: Dialog) -> None:
        await self.push_screen(dialog)

    def wear(self, look: Look) -> None:
        self.look = look
        self.ink = Console(theme=Styles(look.styles), width=1000)
        self.register_theme(theme := look.for_textual())
        self.theme = theme.name
        for pane in self.query(Pane) if self.is_running else ():
            pane.refresh()

    def _count_queues(self) -> dict[str, int]:
        return self.vault.consult(lambda: {name: len(self.vault.view(name)) for name in QUEUES})

    def reload(self) -> None:
        self.counts = self._count_queues()
        self.view.reload()

    def update_bars(self) -> None:
        counts = self.counts | {"dashboard": self.counts["stale"] + self.counts["problems"]}
        self._tabs.update(self._place, self._showing, counts)
        hints, advice = self.view.hints(), self.view.advice()
        if self.vault.origin != self.vault.root:  # the past, where nothing can be decided
            hints = [
                hint for hint in hints if not decides(hint if isinstance(hint, str) else hint[0])
            ]
        if marked := len(self.view.marked()):
            advice = plain(f"{marked:,} marked: the next decision is for all of them.", "accent")
        if self.reason:
            advice = row(("The next decision records: ", "muted"), self.reason)
        self._keys.update(hints)
        self._status.update(advice, self.view.outlook)

    def say(self, message: str, style: str = "") -> None:
        self._status.message = row(
            ({"good": "✓ ", "bad": "✗ ", "warning": "! "}.get(style, ""), style), (message, style)
        )

    @property
    def last_message(self) -> str:
        return self._status.message.plain if self._status.message else ""

    def what_next(self, headline: str, width: int) -> Iterator[Text]:
        """For an empty screen."""
        if not self.vault.is_complete():
            yield plain("Reading the vault…", "muted")
        elif not self.vault.search("path:.", 1):
            yield from paragraph(f"There are no Markdown notes in {self._place}.", width, "heading")
            yield from paragraph(
                "\nOpen the folder that your agents write to with: curator FOLDER\nOr look "
                "around a sample with: curator demo",
                width,
            )
        else:
            yield plain(headline, "good")
            yield row()
            for name, count in self.counts.items():
                there = "next_pane" if self._showing == "dashboard" else "dashboard"
                key = self.keymap[name if name in SCREENS else there]
                yield from [
                    row((f"{key}  ", "key"), f"{name.title()}: {counted(count, 'item')}")
                ] * bool(count)
            if not any(self.counts.values()):
                yield row("The review is done. ", (self.keymap["quit"], "key"), " quits.")

    # Decisions

    def apply(self, plan: Plan) -> None:
        self.record(self.vault.apply(plan))

    def undo(self, entry: int | None = None) -> None:
        self.record(self.vault.undo(entry))

    def record(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.reason = ""
        self.counts = self._count_queues()
        self.view.after(entry)
        notices = [notice for notice in entry.plan.notices if notice not in self._told][:1]
        self._told.update(notices)
        self.say(" ".join((_report_of(entry.plan), *notices)), "good")

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, which here are people's notes."""
        self._exit_renderables.append(
            plain("curator has stopped on a fault of its own. No decision is left half made.")
        )
        self._exit_renderables.append(Text(visible(traceback.format_exc())))
        self._close_messages_no_wait()


def _report_of(plan: Plan) -> str:
    """The summary, and where a note has been filed or made."""
    places = [step.to for step in plan.steps if isinstance(step, Move)]
    places += (step.path for step in plan.steps if isinstance(step, Write) and step.before is None)
    folders = {path.rpartition("/")[0] for path in places if path.endswith(".md")}
    folders = {folder for folder in folders if folder and not folder.startswith("archive")}
    if plan.target or len(folders) != 1:
        return f"{plan.summary}."
    return f"{plan.summary} → {folders.pop()}/"
