"""Word a run's findings as notes: a claim for a title, and the evidence for a body."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PureWindowsPath

from curator.agents.extract.commands import without_plumbing, working_parts
from curator.agents.extract.failures import error_line, error_message
from curator.agents.extract.quoting import fenced, inline
from curator.agents.extract.recoveries import Recovery, find_recoveries, goals
from curator.agents.extract.requirements import Requirement, find_requirements
from curator.agents.extract.values import Run, Step
from curator.model.serving import Lesson

_MOST_REQUIREMENTS = 3
_MOST_RECOVERIES = 5
_LONGEST_ERROR = 90

_MISSING_PACKAGE = re.compile(r"(?:No module named|Cannot find (?:module|package)) '(@?\w[\w/-]*)")
_ENTITY_NAME = re.compile(r"[\w@][\w@./+-]{1,40}")


def draft_notes(run: Run) -> Iterator[Lesson]:
    """`run` must be redacted already: from here on, its texts are cut."""
    causes: dict[Step, str] = {}
    for requirement in find_requirements(run)[:_MOST_REQUIREMENTS]:
        draft = _requirement_note(run, requirement)
        causes.setdefault(requirement.step, draft.title)
        yield draft
    for recovery in _best_recoveries(run):
        cause = causes.get(recovery.failure)
        if recovery.fixes or not recovery.success:
            yield _fix_note(run, recovery, cause)
            continue
        # Nothing was repaired, so the failure still holds, and is a fact of its own.
        if cause is None:
            failure = _failure_note(run, recovery.failure)
            cause = failure.title
            yield failure
        yield _workaround_note(run, recovery, recovery.success, cause)


def _best_recoveries(run: Run) -> list[Recovery]:
    """One for each error, those that the agent explained first."""
    by_error = {error_message(found.failure.output): found for found in find_recoveries(run)}
    return sorted(by_error.values(), key=lambda found: not found.explanation)[:_MOST_RECOVERIES]


def _requirement_note(run: Run, requirement: Requirement) -> Lesson:
    step, thing = requirement.step, requirement.thing
    subject = requirement.subject or (_command(step) if goals(step) else _project(run))
    demand = f"{thing} {requirement.version}" if requirement.version else f"`{thing}` to be set"
    is_tools_own = requirement.statement in step.output
    seen = requirement.statement if is_tools_own else thing
    body = [
        "The run showed this:",
        fenced(step.output, around=seen, heading=_prompt(step)),
        *_agents_words("" if is_tools_own else requirement.statement),
    ]
    names = [requirement.subject.partition(" ")[0], thing, *_names(step)]
    return _draft(run, f"{subject} requires {demand}", body, names)


def _fix_note(run: Run, recovery: Recovery, cause: str | None) -> Lesson:
    failure = recovery.failure
    fixes = {fix.action: fix for fix in recovery.fixes}.values()
    remedies = list(dict.fromkeys(map(_remedy, fixes)))
    remedy = " and ".join(remedies[:2]) + (" and more" if remedies[2:] else "")
    title = f"{_error(failure)} from {_command(failure)} is fixed by {remedy}"
    body = [*_failure_evidence(failure), *_agents_words(recovery.explanation), "The fix:"]
    body += [fenced(fix.change, heading=_prompt(fix)) for fix in fixes]
    if recovery.success:
        body += ["Afterwards it worked:", _success_evidence(recovery.success)]
    else:
        body.append("The command was not tried again, but the run ended in success.")
    return _draft(run, title, body, _names(failure), cause)


def _failure_note(run: Run, failure: Step) -> Lesson:
    title = f"{_command(failure)} fails with {_error(failure)}"
    return _draft(run, title, _failure_evidence(failure), _names(failure))


def _workaround_note(run: Run, recovery: Recovery, success: Step, cause: str) -> Lesson:
    failure = recovery.failure
    worked = inline(without_plumbing(success.action), limit=100)
    body = [
        f"{_command(failure)} had failed with {_error(failure)}. This worked:",
        _success_evidence(success),
        *_agents_words(recovery.explanation),
    ]
    title = f"{worked} works where {_command(failure)} fails"
    return _draft(run, title, body, [*_names(failure), *_names(success)], cause)


def _draft(
    run: Run, title: str, paragraphs: list[str], names: Iterable[str], cause: str | None = None
) -> Lesson:
    entities = dict.fromkeys(name.lower() for name in names if _ENTITY_NAME.fullmatch(name))
    return Lesson(
        title=title,
        body="\n\n".join(paragraphs) + "\n",
        run_id=run.id or f"run-{run.content_hash}",
        domain=run.domain,
        entities=tuple(entities),
        caused_by=cause,
    )


def _failure_evidence(failure: Step) -> list[str]:
    excerpt = fenced(failure.output, around=error_line(failure.output), heading=_prompt(failure))
    return ["The failure:", excerpt]


def _success_evidence(success: Step) -> str:
    verdict = success.output.rpartition("\n")[2]
    return fenced(success.output, around=verdict, heading=_prompt(success))


def _agents_words(sentence: str) -> list[str]:
    return ["The agent said:", fenced(sentence)] if sentence else []


def _prompt(step: Step) -> str:
    return f"# {step.action}" if step.kind == "edit" else f"$ {without_plumbing(step.action)}"


def _command(step: Step) -> str:
    parts = working_parts(step.action) if step.kind == "shell" else []
    return inline(" && ".join(parts) or step.action)


def _error(failure: Step) -> str:
    return inline(error_message(failure.output), _LONGEST_ERROR)


def _remedy(fix: Step) -> str:
    if fix.kind == "edit":
        return f"editing {inline(PureWindowsPath(fix.action).name)}"  # splits at either slash
    return _command(fix)


def _project(run: Run) -> str:
    return f"The {inline(run.domain)} project" if run.domain else "The project"


def _names(step: Step) -> list[str]:
    return [goal.program for goal in goals(step)[-1:]] + _MISSING_PACKAGE.findall(step.output)[:1]
