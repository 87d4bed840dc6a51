"""`curator skill loadout`: the skills that an agent has at hand."""

from pathlib import Path
from typing import Any

import click

from curator.cli.common import Session, reads, warn, writes
from curator.model.serving import Loadout, SkillChoice
from curator.model.words import listed


@click.group()
def loadout() -> None:
    """Choose an agent's skills, and print them as an <available_skills> block."""


@loadout.command()
@reads
def show(session: Session) -> None:
    """Print the loadout."""
    _report(session, session.vault.loadout())


@loadout.command("set")
@click.argument("skills", nargs=-1)
@click.option("--profile", default="", metavar="NAME", help="A profile from the config.")
@click.option("--tag", "tags", multiple=True, help="Skills with this tag.")
@click.option("--task", default="", help="Skills that match this text.")
@click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Skills for the stack of this folder.",
)
@click.option(
    "--dependencies/--no-dependencies", default=True, help="Add the skills that each requires."
)
@click.option("--max-skills", type=click.IntRange(1), help="[default: loadout.max_skills]")
@click.option("--max-tokens", type=click.IntRange(1), help="[default: loadout.max_tokens]")
@writes
def choose(session: Session, project: Path | None, **ways: Any) -> None:
    """Replace the loadout with the live skills that any of these ways finds."""
    from curator.agents.stack import stack_of

    if not project and not any(ways[way] for way in ("skills", "profile", "tags", "task")):
        raise click.UsageError("name skills, or give --profile, --tag, --task or --project")
    choice = SkillChoice(stack=stack_of(project) if project else (), **ways)
    _report(session, session.vault.choose_skills(choice, dry_run=session.dry_run))


@loadout.command()
@click.argument("skill")
@writes
def expand(session: Session, skill: str) -> None:
    """Show a skill's instructions; the least recently used may collapse."""
    _report(session, session.vault.expand_skill(skill, dry_run=session.dry_run))


@loadout.command()
@click.argument("skill")
@writes
def collapse(session: Session, skill: str) -> None:
    """Show only a skill's summary."""
    _report(session, session.vault.collapse_skill(skill, dry_run=session.dry_run))


@loadout.command()
@click.argument("skill")
@writes
def request(session: Session, skill: str) -> None:
    """Ask for another skill, as an agent does. It waits in Proposals."""
    _report(session, session.vault.request_skill(skill, dry_run=session.dry_run))


@loadout.command()
@writes
def clear(session: Session) -> None:
    """Empty the loadout."""
    _report(session, session.vault.clear_loadout(dry_run=session.dry_run))


def _report(session: Session, shown: Loadout) -> None:
    fields = {"skills": shown.skills, "pending": shown.pending, "left_out": shown.left_out}
    if session.dry_run:
        session.answer(
            fields | {"diff": shown.diff}, shown.diff.splitlines, "There is nothing to change."
        )
    else:
        session.answer(fields | {"xml": shown.xml}, lambda: [shown.xml])
    if shown.left_out:
        warn(f"Over the budget: {listed(shown.left_out, 8)}")
    if shown.pending:
        warn(f"Waiting in Proposals: {listed(shown.pending, 8)}")
