"""The agents' door on the command line."""

from pathlib import Path

import click

from curator.cli.common import Session, reads, vault_option, warn, writes
from curator.model.diff import unified
from curator.model.errors import Refused
from curator.model.serving import CONTEXT_NOTES, CONTEXT_TOKENS, Learned
from curator.model.words import counted


@click.command()
@click.argument("task")
@click.option("--domain", default="", help="Leave out the notes of other domains.")
@click.option("--max-notes", default=CONTEXT_NOTES, type=click.IntRange(1), show_default=True)
@click.option("--max-tokens", default=CONTEXT_TOKENS, type=click.IntRange(1), show_default=True)
@reads
def context(session: Session, task: str, domain: str, max_notes: int, max_tokens: int) -> None:
    """Print what an agent should be given for a task."""
    given = session.vault.context(task, domain=domain, max_notes=max_notes, max_tokens=max_tokens)
    session.answer(given.notes, lambda: [given.markdown] if given.notes else [], given.why_empty)


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@writes
def extract(session: Session, files: tuple[Path, ...]) -> None:
    """Draft inbox notes from the transcripts of agents' runs."""
    from curator.agents.extract import read_run

    # All are read first, so that a file that holds no run leaves nothing half done.
    extractions = [read_run(file) for file in files]
    drafts = [draft for extraction in extractions for draft in extraction.drafts]
    learned = session.vault.learn(drafts, dry_run=session.dry_run)
    skipped = sum(extraction.skipped_lines for extraction in extractions)
    session.answer(
        {"notes": learned, "skipped_lines": skipped},
        lambda: [line for each in learned for line in _lines(each, session.dry_run)],
        "There is nothing to learn from it.",
    )
    if skipped:
        warn(f"Skipped {counted(skipped, 'bad line')}.")


def _lines(learned: Learned, dry_run: bool) -> list[str]:
    if dry_run and learned.text:
        return unified(learned.path, None, learned.text).splitlines()
    return [f"{learned.outcome:10}  {learned.path}"]


@click.command()
@vault_option
def mcp(folder: str | None) -> None:
    """Serve the vault to an agent, over MCP on stdin and stdout."""
    try:
        from curator.agents.server import serve
    except ModuleNotFoundError as error:
        raise Refused(
            f"the server needs the package {error.name}. "
            'In curator\'s folder, run: pip install ".[mcp]"'
        ) from None
    serve(folder)
