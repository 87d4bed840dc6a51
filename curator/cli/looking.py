"""Commands that only look."""

import json
import os
import sys
from datetime import datetime
from pathlib import Path

import click

from curator.cli.common import (
    Session,
    as_of_option,
    columns,
    dry_run_option,
    entry_fields,
    json_option,
    opened,
    progress_line,
    reads,
    vault_option,
    warn,
)
from curator.model.decision import Decision, Verb
from curator.model.errors import Refused
from curator.model.item import QUEUES
from curator.model.words import counted


@click.command()
@click.argument("name", required=False, type=click.Choice(QUEUES))
@click.option(
    "--all", "everything", is_flag=True, help="Add snoozed items and merely possible conflicts."
)
@click.option(
    "--filter",
    "matching",
    default="",
    metavar="QUERY",
    help="Only items whose notes match this search.",
)
@reads
def queue(session: Session, name: str | None, everything: bool, matching: str) -> None:
    """List what waits for a decision, most urgent first."""
    if name in (None, "conflicts"):
        with progress_line() as report:
            session.vault.detect(report)
    items = session.vault.queue(name, everything=everything, matching=matching)
    rows = ((item.id, " | ".join(item.notes), item.reason) for item in items)
    session.answer(items, lambda: columns(rows), "Nothing is waiting.")


@click.command()
@click.argument("ref")
@reads
def show(session: Session, ref: str) -> None:
    """Print a note's state, trust, links, problems and text."""
    vault = session.vault
    page = vault.page(ref)
    note, effective = page.note, vault.effective_confidence(page.note)
    links = [edge for edge in vault.links(note.path) if edge.layer]
    faults = vault.problems([note.path])
    facts = {
        **{
            key: getattr(note, key)
            for key in ("path", "id", "title", "format", "type", "state", "scope", "confidence")
        },
        "effective_confidence": effective and round(effective, 4),
        "stale": vault.age(note) == "stale",
        "freshness": vault.age(note),
        **{
            key: getattr(note, key)
            for key in ("tags", "domains", "entities", "author", "origins", "reviewed_by")
        },
        "version": page.version,
    }
    details = {
        "links": [
            {key: getattr(e, key) for key in ("target", "relation", "layer", "path", "ambiguous")}
            for e in links
        ],
        "problems": [f"{fault.path}:{fault.line}: {fault.message}" for fault in faults],
        "body": page.body,
    }

    def text() -> list[str]:
        rows = [
            (key, ", ".join(value) if isinstance(value, tuple) else value)
            for key, value in facts.items()
            if value
        ]
        rows += [
            (e.relation, e.path or f"{e.target} ({'ambiguous' if e.ambiguous else 'missing'})")
            for e in links
        ]
        rows += [("problem", f"line {fault.line}: {fault.message}") for fault in faults]
        return [*columns(rows), "", page.body.strip()]

    session.answer(facts | details, text)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", default=50, type=click.IntRange(1), show_default=True)
@reads
def search(session: Session, query: tuple[str, ...], limit: int) -> None:
    """Find notes by their words, and by filters such as is:stale.

    \b
    Filters: state: type: format: tag: domain: entity: by: path: confidence:<0.4
             is:stale|due|fresh|unknown|served|retired|reviewed|unreviewed
    """
    hits = session.vault.search(" ".join(query), limit)
    session.answer(
        hits, lambda: columns((hit.path, hit.state, hit.title) for hit in hits), "No note matches."
    )


@click.command()
@click.argument("ref", required=False)
@click.option("--limit", default=50, type=click.IntRange(1), show_default=True)
@reads
def log(session: Session, ref: str | None, limit: int) -> None:
    """List decisions, newest first; for one note, with its commits."""
    vault = session.vault
    if ref:
        events = vault.history(ref)[:limit]
        if no_git := vault.git_status():
            warn(f"No commits are shown: {no_git}")
        session.answer(
            events,
            lambda: columns(
                (f"{e.at:%Y-%m-%d %H:%M}", e.source, e.id, e.by, e.summary) for e in events
            ),
            "It has no history yet.",
        )
        return
    entries, undone = vault.log(limit), vault.undone()
    rows = (
        (e.id, f"{e.at:%Y-%m-%d %H:%M}", e.by, e.plan.summary + " (undone)" * (e.id in undone))
        for e in entries
    )
    listing = [entry_fields(entry) | {"undone": entry.id in undone} for entry in entries]
    session.answer(listing, lambda: columns(rows), "Nothing has been decided yet.")
    for message in vault.journal_damage(limit):
        warn(message)


@click.command()
@click.argument("paths", nargs=-1, type=click.Path())
@click.option("--fix", is_flag=True, help="Apply the safe repairs, as one entry that undo reverts.")
@click.option("--hook", is_flag=True, help="Judge a Claude Code PreToolUse payload on stdin.")
@vault_option
@json_option
@dry_run_option
@as_of_option
def check(
    paths: tuple[str, ...],
    fix: bool,
    hook: bool,
    folder: str | None,
    as_json: bool,
    dry_run: bool,
    as_of: datetime | None,
) -> None:
    """Print problems as path:line: message, and exit 1 if there are any."""
    if hook:
        from curator.agents.hook import run_hook

        sys.exit(run_hook(folder))
    if len(paths) == 1 and os.path.isdir(paths[0]) and not folder and _is_elsewhere(paths[0]):
        folder = paths[0]
    with opened(folder, as_of, recover=fix and not dry_run) as vault:
        chosen = [_in_vault(path, str(vault.root)) for path in paths]
        faults = vault.problems(chosen)
        if fix and (mendable := tuple(dict.fromkeys(f.path for f in faults if f.repairable))):
            plan = vault.plan(Decision(Verb.REPAIR, mendable))
            if dry_run:
                Session(vault, as_json, dry_run).carry_out(plan)
                sys.exit(1)
            warn(f"{plan.summary} (entry {(entry := vault.apply(plan)).id})")
            Session(vault, as_json, dry_run).commit(entry)
            faults = vault.problems(chosen)
        Session(vault, as_json, dry_run).answer(
            faults, lambda: [f"{f.path}:{f.line}: {f.message}" for f in faults]
        )
    sys.exit(bool(faults))


def _is_elsewhere(path: str) -> bool:
    """Whether a folder lies outside the vault that would be used, and so must be one itself."""
    from curator.vault import Vault

    return not Path(path).resolve().is_relative_to(Vault().root)


def _in_vault(path: str, root: str) -> str:
    """A path as typed from here, or else from the vault's root."""
    for file in (Path(os.path.abspath(path)), Path(os.path.normpath(Path(root, path)))):
        file = (
            file.resolve()
            if file.is_dir() and not file.is_symlink()
            else file.parent.resolve() / file.name
        )
        if os.path.lexists(file) and file.is_relative_to(root):
            return file.relative_to(root).as_posix()
    raise Refused(f"{path} is not a file or folder in the vault {root}")


@click.command()
@reads
def index(session: Session) -> None:
    """Bring the index up to date, and exit."""
    notes = session.vault.count()
    session.answer(
        {"notes": notes, "vault": str(session.vault.root)},
        lambda: [f"{counted(notes, 'note')} in {session.vault.root}"],
    )


@click.command()
@vault_option
@json_option
def settings(folder: str | None, as_json: bool) -> None:
    """Print the settings in force, and where each comes from."""
    from curator.vault import Vault

    vault = Vault(folder)
    found = vault.config.in_force()
    rows = (
        (f"{name} = {json.dumps(value, ensure_ascii=False)}", f"# {origin}")
        for name, value, origin in found
    )
    listing = [{"name": name, "value": value, "from": origin} for name, value, origin in found]
    Session(vault, as_json, False).answer(listing, lambda: columns(rows))
