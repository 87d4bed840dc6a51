"""Leave something for the operator to decide."""

from typing import Any, BinaryIO

import click

from curator.cli.common import Session, assignments, writes
from curator.model.decision import Proposal
from curator.model.diff import unified
from curator.model.errors import Refused
from curator.model.found import Proposed


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option(
    "--target",
    metavar="REF",
    help="The note to change. Without it, FILE is a new note for the inbox.",
)
@click.option(
    "--change",
    type=click.Choice(["append", "section", "replace"]),
    help="[default: section with --section, else append]",
)
@click.option("--section", default="", metavar="HEADING")
@click.option(
    "--set", "keys", multiple=True, callback=assignments, metavar="KEY=VALUE", help="A key to set."
)
@click.option("--reason", default="")
@click.option("--by", default="", metavar="NAME", help="Who proposes it.")
@writes
def propose(session: Session, file: BinaryIO, change: str | None, **fields: Any) -> None:
    """Propose a new note, or a change to one. FILE may be -."""
    if (change or fields["section"]) and not fields["target"]:
        raise click.UsageError("--change and --section need --target")
    try:
        text = file.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refused(f"{file.name} is not UTF-8 text") from None
    proposal = Proposal(
        text=text, change=change or ("section" if fields["section"] else "append"), **fields
    )
    report(session, session.vault.propose(proposal, dry_run=session.dry_run))


def report(session: Session, proposed: Proposed) -> None:
    def text() -> list[str]:
        if not proposed.created:
            return [f"{proposed.path} (proposed before)"]
        return (
            unified(proposed.path, None, proposed.text).splitlines()
            if session.dry_run
            else [proposed.path]
        )

    session.answer(proposed, text)
