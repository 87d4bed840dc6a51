"""Commands that run the app: in a terminal, on the demo, or headless."""

import os
import re
import sys
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from curator.cli.common import (
    as_of_option,
    json_option,
    print_json,
    progress_line,
    say,
    vault_option,
    warn,
)
from curator.model import time
from curator.model.errors import Refused
from curator.model.plan import Entry
from curator.model.words import counted
from curator.tui.actions import SCREENS

if TYPE_CHECKING:
    from curator.vault import Vault

theme_option = click.option(
    "--theme",
    metavar="NAME",
    help="dark, light, high-contrast, colour-blind, terminal, or your own.",
)
screen_option = click.option(
    "--screen", type=click.Choice(SCREENS), help="[default: the first queue with work in it]"
)


@click.command("open")
@click.argument("path", metavar="[VAULT]", required=False, type=click.Path())
@vault_option
@screen_option
@theme_option
@as_of_option
def open_app(
    path: str | None,
    folder: str | None,
    as_of: datetime | None,
    screen: str | None,
    theme: str | None,
) -> None:
    """Open the app; the same as `curator VAULT`."""
    from curator.vault import Vault

    present = Vault(path or folder, auto_refresh=False)
    with present.as_of(as_of.date()) if as_of else present as vault:
        _run(vault, _place(present.root, path or folder, as_of), screen, theme)


@click.command()
@click.option(
    "--to",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Only write it out, to a new or empty folder.",
)
@theme_option
@json_option
def demo(to: Path | None, theme: str | None, as_json: bool) -> None:
    """Open a fresh copy of the sample vault."""
    from curator.demo import write_demo
    from curator.vault import Vault

    today = time.day_of(time.now().timestamp())
    if to:
        write_demo(to, today)
        print_json({"vault": str(to)}) if as_json else say(
            f"The sample vault is in {to}. Open it with: curator {to}"
        )
        return
    with Vault.temporary("demo", lambda root: write_demo(root, today)) as vault:
        vault.refresh()
        vault.detect()
        _run(vault, "demo (a copy)", None, theme, commit=False)


def _size(_context: object, _parameter: object, typed: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([1-9]\d{1,2})[xX×]([1-9]\d{0,2})", typed)):
        raise click.BadParameter("give columns and rows, such as 120x40")
    return int(match[1]), int(match[2])


def _keys(_context: object, _parameter: object, typed: str) -> list[str]:
    from curator.tui.headless import keys_from

    try:
        return keys_from(name.strip() for name in typed.split(",") if name.strip())
    except Refused as refusal:
        raise click.BadParameter(f"{refusal} To type words, write type:WORDS.") from None


@click.command()
@click.argument("path", metavar="[VAULT]", required=False, type=click.Path())
@screen_option
@click.option("--size", default="120x40", show_default=True, callback=_size)
@click.option(
    "--keys",
    default="",
    callback=_keys,
    metavar="j,j,a",
    help="Keys to press first; type:WORDS types words.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write to a file: a picture if it ends in .svg, else text.",
)
@click.option("--write", is_flag=True, help="Let the keys change the vault, not a copy of it.")
@theme_option
@vault_option
@as_of_option
@json_option
def snapshot(
    path: str | None,
    folder: str | None,
    as_of: datetime | None,
    out: Path | None,
    as_json: bool,
    keys: list[str],
    size: tuple[int, int],
    write: bool,
    screen: str | None,
    theme: str | None,
) -> None:
    """Run the app headless, and print its screen."""
    from curator.tui import headless
    from curator.vault import Vault

    present = Vault(path or folder, auto_refresh=False)
    place = _place(present.root, path or folder, as_of)
    with present.as_of(as_of.date()) if as_of else present as vault:
        picture = headless.snapshot(
            vault, keys, size=size, write=write, screen=screen, theme=theme, place=place
        )
    if out:
        out.write_bytes((picture.svg if out.suffix.lower() == ".svg" else picture.text).encode())
    elif as_json:
        print_json({"size": size, "lines": picture.text.splitlines()})
    else:
        click.echo(picture.text, nl=False)


def _place(root: Path, given: str | None, as_of: datetime | None) -> str:
    """The vault's name for the header."""
    asked_for = Path(given or os.environ.get("CURATOR_VAULT") or ".").expanduser().resolve()
    above = f" (above {asked_for.name}/)" if asked_for.parent == root else ""
    return f"as of {as_of:%Y-%m-%d}, read-only · {root.name}" if as_of else root.name + above


def _run(
    vault: "Vault", place: str, screen: str | None, theme: str | None, *, commit: bool = True
) -> None:
    from curator.tui.app import CuratorApp

    vault.read_enough()
    if vault.read_only:  # the past stands still, so there is nothing to follow
        with progress_line() as report:
            vault.detect(report)
    app = CuratorApp(vault, place=place, screen=screen, theme=theme, follow=not vault.read_only)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Refused("the app needs a terminal. Without one, try: curator snapshot")
    if theme:
        vault.remember("theme", theme)
    app.run()
    say(_summary(app.entries, sum(app.counts.values())))
    if commit and app.entries:
        try:
            if message := vault.commit(app.entries):
                say(message)
        except Refused as refusal:
            warn(f"The decisions stand, but were not committed: {refusal}")
    sys.exit(app.return_code)


def _summary(entries: list[Entry], waiting: int) -> str:
    verbs = {entry.id: entry.plan.verb for entry in entries}
    standing: dict[int, str] = {}
    for entry in entries:
        decision = entry.plan.target or entry.id
        standing[decision] = verbs.get(decision, "redo")
        if entry.plan.verb == "undo":
            del standing[decision]
    done = ", ".join(f"{verb} {count}" for verb, count in Counter(standing.values()).most_common())
    decided = f"{counted(len(standing), 'decision')} ({done})." if standing else "No new decisions."
    return (
        f"{decided} {counted(waiting, 'item')} waiting."
        if waiting
        else f"{decided} Nothing is waiting."
    )
