"""Commands that decide."""

from datetime import datetime, timedelta
from typing import Any

import click

from curator.cli.common import Session, assignments, writes
from curator.model.decision import BUMPS, Decision, Verb
from curator.model.time import day_of

refs = click.argument("subjects", nargs=-1, required=True, metavar="REF...")
reason = click.option("--reason", default="", help="Why; kept in the note as review_note.")


def _decide(session: Session, verb: Verb, **fields: Any) -> None:
    session.carry_out(session.vault.plan(Decision(verb, **fields)))


def _command(verb: Verb, summary: str, *parameters: Any, name: str | None = None) -> click.Command:
    """A command whose parameters are the fields of its Decision."""

    def run(session: Session, **fields: Any) -> None:
        _decide(session, verb, **fields)

    function = writes(run)
    for parameter in reversed(parameters):
        function = parameter(function)
    return click.command(name or verb.value, help=summary)(function)


def _hunks(_context: object, _parameter: object, typed: str | None) -> tuple[int, ...] | None:
    try:
        return None if typed is None else tuple(int(number) - 1 for number in typed.split(","))
    except ValueError:
        raise click.BadParameter("give hunk numbers, such as 1,3") from None


def _one(_context: object, _parameter: object, value: str) -> tuple[str]:
    return (value,)


approve = _command(
    Verb.APPROVE,
    "File an inbox note, accept a proposal, or clear a flag.",
    refs,
    reason,
    click.option("--to", "destination", metavar="FOLDER", help="Where to file it."),
    click.option(
        "--set",
        "keys",
        multiple=True,
        callback=assignments,
        metavar="KEY=VALUE",
        help="A key to write too.",
    ),
    click.option("--hunks", callback=_hunks, metavar="1,3", help="Of a delta, accept only these."),
    click.option(
        "--bump",
        "version",
        type=click.Choice(BUMPS),
        default="patch",
        help="How a skill's version moves.",
    ),
    click.option(
        "--keep-excerpt", is_flag=True, help="Keep the tool output that a candidate quotes."
    ),
    click.option("--force", is_flag=True, help="Apply a delta although its target has changed."),
)
reject = _command(Verb.REJECT, "Refuse an inbox note or a proposal.", refs, reason)
supersede = _command(
    Verb.SUPERSEDE,
    "Retire a note in favour of another.",
    refs,
    click.option("--by", required=True, metavar="REF", help="The note that stays."),
    reason,
)
merge = _command(
    Verb.MERGE,
    "Fold a duplicate's sources, tags and links into another note.",
    refs,
    click.option("--into", "by", required=True, metavar="REF", help="The note that stays."),
    reason,
)
coexist = _command(
    Verb.COEXIST,
    "Keep notes that disagree, each in its context.",
    refs,
    click.option("--scope", default="", help="For typed rules: where the first one holds."),
    reason,
)
dismiss = _command(Verb.DISMISS, "Record that two notes are not in conflict.", refs, reason)
archive = _command(Verb.ARCHIVE, "Retire a note without a successor.", refs, reason)
invalidate = _command(
    Verb.INVALIDATE,
    "Retire a note that was shown to be false.",
    refs,
    click.option("--by", metavar="REF", help="The note that shows it."),
    reason,
)
restore = _command(Verb.RESTORE, "Bring a retired note back.", refs, reason)
verify = _command(Verb.VERIFY, "Record that a note is still true.", refs, reason)
adjust = _command(
    Verb.ADJUST,
    "Set keys of a note, such as confidence=0.8.",
    click.argument("subjects", metavar="REF", callback=_one),
    click.argument("keys", nargs=-1, required=True, callback=assignments, metavar="KEY=VALUE..."),
    name="set",
)
retract = _command(
    Verb.RETRACT,
    "Withdraw all that one agent, run or source contributed.",
    click.argument("subjects", metavar="ORIGIN", callback=_one),
    reason,
)
promote = _command(Verb.PROMOTE, "Copy a note from its scope to the shared one.", refs, reason)
tidy = _command(Verb.TIDY, "Tag decayed notes, and refresh summaries and indexes.")


@click.command()
@refs
@click.option("--until", type=click.DateTime(["%Y-%m-%d"]), metavar="DATE")
@click.option(
    "--days", type=click.IntRange(1, 36500), help="[default: the setting freshness.snooze_days]"
)
@writes
def snooze(
    session: Session, subjects: tuple[str, ...], until: datetime | None, days: int | None
) -> None:
    """Hide a note's items for a while."""
    if until and days:
        raise click.UsageError("give --until or --days, not both")
    after_days = day_of(session.vault.clock().timestamp()) + timedelta(days) if days else None
    _decide(session, Verb.SNOOZE, subjects=subjects, until=until.date() if until else after_days)


@click.command()
@click.argument("entry", metavar="[ID]", required=False, type=int)
@writes
def undo(session: Session, entry: int | None) -> None:
    """Revert the latest decision, or an older one by its id."""
    session.carry_out(session.vault.undo_plan(entry), lambda: session.vault.undo(entry))


@click.command()
@writes
def redo(session: Session) -> None:
    """Make again the decision that was last undone."""
    session.carry_out(session.vault.redo_plan())
