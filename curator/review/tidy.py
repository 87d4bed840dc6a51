"""Plan every format's housekeeping as one decision."""

from functools import partial

from curator.formats.tidying import CHORES
from curator.formats.tidying.job import Job
from curator.model.errors import Refused
from curator.model.plan import Plan
from curator.model.words import counted
from curator.review.decisions.case import Case
from curator.store import git


def plan_tidy(case: Case) -> Plan:
    """The plan has no steps when the vault is tidy."""
    if not case.space.is_complete():
        raise Refused("the vault is still being read; tidy needs to know all of its notes")
    job = Job(case.changes, case.index.named, partial(git.ignored, case.space.tree.root))
    for format_name, chores in CHORES.items():
        chores(job, case.index.notes_where("n.format = ? ORDER BY n.path", format_name))
    done = ", ".join(counted(number, noun) for noun, number in job.done.items())
    return case.plan(f"Tidied: {done}" if done else "Nothing to tidy")
