"""`curator skill`: a playbook's versions."""

import click

from curator.cli.common import Session, columns, reads, writes
from curator.cli.loadout import loadout
from curator.cli.proposing import report
from curator.model.decision import Decision, Verb
from curator.model.diff import unified
from curator.model.errors import Refused


@click.group()
def skill() -> None:
    """A playbook's history, rollback and forks; an agent's loadout."""


@skill.command()
@click.argument("ref")
@reads
def history(session: Session, ref: str) -> None:
    """List a skill's versions, oldest first."""
    versions = session.vault.skill_history(ref)
    session.answer(
        versions,
        lambda: columns(
            (v.version, v.created, "current" * v.current, v.changelog) for v in versions
        ),
    )


@skill.command()
@click.argument("ref")
@click.argument("old", required=False)
@click.argument("new", required=False)
@reads
def diff(session: Session, ref: str, old: str | None, new: str | None) -> None:
    """Compare two versions; by default, the last two."""
    texts = {version.version: f"{version.text}\n" for version in session.vault.skill_history(ref)}
    numbers = list(texts)
    old, new = old or numbers[max(len(numbers) - 2, 0)], new or numbers[-1]
    for number in (old, new):
        if number not in texts:
            raise Refused(f"{ref} has no version {number}. It has: {', '.join(numbers)}")
    changes = unified(f"{ref} {old}..{new}", texts[old], texts[new])
    session.answer(
        {"from": old, "to": new, "diff": changes}, changes.splitlines, "They read the same."
    )


@skill.command()
@click.argument("ref")
@click.argument("version")
@writes
def rollback(session: Session, ref: str, version: str) -> None:
    """Make an old version's text the next version."""
    session.carry_out(session.vault.plan(Decision(Verb.ROLLBACK, (ref,), version=version)))


@skill.command()
@click.argument("ref")
@click.argument("name")
@writes
def fork(session: Session, ref: str, name: str) -> None:
    """Start a draft skill from a copy of another."""
    session.carry_out(session.vault.plan(Decision(Verb.FORK, (ref,), destination=name)))


@skill.command()
@click.argument("fork")
@writes
def merge(session: Session, fork: str) -> None:
    """Propose a fork's text for the skill that it came from."""
    report(session, session.vault.propose_merge(fork, dry_run=session.dry_run))


skill.add_command(loadout)
