"""What all subcommands share: the vault, `--json`, `--dry-run`, and printing text as text."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import wraps
from typing import TYPE_CHECKING, Any

import click
import msgspec

from curator.model.diff import plan_diff
from curator.model.errors import Refused
from curator.model.found import Progress
from curator.model.plan import Entry, Move, Plan
from curator.model.words import counted, listed, visible

if TYPE_CHECKING:
    from curator.vault import Vault

Command = Callable[..., None]
vault_option = click.option(
    "--vault",
    "folder",
    metavar="DIR",
    type=click.Path(),
    help="The vault. [default: $CURATOR_VAULT, the nearest folder with .curator/, or this one]",
)
as_of_option = click.option(
    "--as-of",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="DATE",
    help="Read the vault as git had it on that day.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Print the diff, and change nothing.")


class Session:
    """One run of a subcommand."""

    def __init__(self, vault: "Vault", as_json: bool, dry_run: bool) -> None:
        self.vault = vault
        self.as_json = as_json
        self.dry_run = dry_run

    def answer(self, value: object, text: Callable[[], Iterable[str]], empty: str = "") -> None:
        """Print `value` as JSON, or else the lines of `text`."""
        if self.as_json:
            print_json(value)
        elif lines := list(text()):
            say("\n".join(lines))
        elif empty:
            warn(empty)

    def carry_out(self, plan: Plan, apply: Callable[[], Entry] | None = None) -> None:
        """Apply a plan, or under --dry-run show it."""
        entry = None
        if self.dry_run or not plan.steps:
            shown = {
                "id": None,
                "dry_run": self.dry_run,
                **_plan_fields(plan),
                "diff": plan_diff(plan),
            }
            self.answer(shown, lambda: plan_diff(plan).splitlines(), "There is nothing to change.")
        else:
            entry = apply() if apply else self.vault.apply(plan)
            lines = [f"{entry.plan.summary} (entry {entry.id})", *_moves(entry.plan)]
            self.answer(entry_fields(entry), lambda: lines)
        if plan.further:
            warn(f"Also changed: {listed(plan.further, 8)}")
        if plan.impact:
            warn(f"Resting on it ({counted(len(plan.impact), 'note')}): {listed(plan.impact, 8)}")
        for notice in plan.notices:
            warn(notice)
        if entry:
            self.commit(entry)

    def commit(self, entry: Entry) -> None:
        """Commit if the settings ask for it. The decision stands even if that fails."""
        try:
            message = self.vault.commit([entry])
        except Refused as refusal:
            message = f"Warning: {refusal}"
        if message:
            warn(message)


def reads(command: Command) -> Command:
    """Give a command that only looks its options and a Session."""
    return vault_option(json_option(as_of_option(_in_session(command, writes=False))))


def writes(command: Command) -> Command:
    return vault_option(json_option(dry_run_option(_in_session(command, writes=True))))


def _in_session(command: Command, *, writes: bool) -> Command:
    @wraps(command)
    def run(
        folder: str | None,
        as_json: bool,
        as_of: datetime | None = None,
        dry_run: bool = False,
        **arguments: Any,
    ) -> None:
        with opened(folder, as_of, recover=writes and not dry_run) as vault:
            command(Session(vault, as_json, dry_run), **arguments)

    return run


@contextmanager
def opened(
    folder: str | None, as_of: datetime | None = None, *, recover: bool = False
) -> Iterator["Vault"]:
    """The vault, caught up with its files."""
    from curator.vault import Vault

    vault = Vault(folder, auto_refresh=False)
    with vault.as_of(as_of.date()) if as_of else vault as vault:
        if message := vault.recover() if recover else vault.unfinished():
            warn(message)
        with progress_line() as report:
            vault.refresh(report=report)
        yield vault


@contextmanager
def progress_line() -> Iterator[Callable[[Progress], None]]:
    """Progress on a terminal's stderr, once the work has taken long enough to wonder."""
    due, shown = time.monotonic() + 0.5, False

    def report(progress: Progress) -> None:
        nonlocal due, shown
        if time.monotonic() > due and sys.stderr.isatty():
            due, shown = time.monotonic() + 0.1, True
            click.echo(
                f"\r\x1b[K{progress.task} {progress.done:,} of {progress.total:,}",
                nl=False,
                err=True,
            )

    try:
        yield report
    finally:
        if shown:
            click.echo("\r\x1b[K", nl=False, err=True)


def say(text: str) -> None:
    click.echo(visible(text))


def warn(text: str) -> None:
    click.echo(visible(text), err=True)


def print_json(value: object) -> None:
    import json

    # ASCII only, so that no control character in a note reaches a terminal unescaped.
    click.echo(
        json.dumps(msgspec.to_builtins(value), indent=None if not sys.stdout.isatty() else 2)
    )


def columns(rows: Iterable[Sequence[object]]) -> list[str]:
    table = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 60) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]


def assignments(_context: object, _parameter: object, pairs: Sequence[str]) -> dict[str, Any]:
    """`KEY=VALUE` options: `tags=a,b` is a list, and `KEY=` removes the key."""
    keys: dict[str, Any] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not key or not equals:
            raise click.BadParameter(f"{pair!r} is not KEY=VALUE")
        items = [item.strip() for item in value.split(",") if item.strip()]
        keys[key] = (items if key in ("tags", "domain", "entities", "aliases") else value) or None
    return keys


def entry_fields(entry: Entry) -> dict[str, object]:
    return {"id": entry.id, "at": entry.at, "by": entry.by, **_plan_fields(entry.plan)}


def _plan_fields(plan: Plan) -> dict[str, object]:
    names = (
        "verb",
        "summary",
        "reason",
        "notes",
        "further",
        "impact",
        "notices",
        "target",
        "paths",
    )
    return {name: getattr(plan, name) for name in names}


def _moves(plan: Plan) -> list[str]:
    return [f"  {step.path} -> {step.to}" for step in plan.steps if isinstance(step, Move)][:20]
