"""Find the failures that a run got past, and keep those that the next run could meet too."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct
from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from curator.agents.extract.commands import Goal, goal_of, without_plumbing, working_parts
from curator.agents.extract.failures import error_message, never_ran
from curator.agents.extract.prose import explanation_in
from curator.agents.extract.values import Run, Step

_RETRY_WINDOW = 20  # actions; a later success can't be credited to any one of them
_MOST_FIXES = 4  # beyond that, there is no telling which one worked
_SAME_CALL_SIMILARITY = 60

_CHANGE_OF_PLAN = re.compile(
    r"(?i)\b(?:instead|fall(?:ing)? ?back|switch\w*|alternative|work ?around|different|rather than)"
)
_MEANT_AS_A_FIX = re.compile(r"(?i)\b(?:(?:fix|(?:re)?solv)(?:ed|ing)|(?:to|the) fix)\b")
_TEST_RUNNER = re.compile(r"test|jest|mocha|rspec")
_TIDYING = re.compile(r"git add\b|git commit\b| --(?:fix|write)\b|\b(?:fmt|ruff format|black)\b")
_QUERY = re.compile(r"(?:get|fetch|describe|check)_\w+\(")
_THROWAWAY_SCRIPT = re.compile(r"<<|\b(?:python[\d.]* -c|node -e|ruby -e) ")
_SETTINGS_FILE = re.compile(
    r"(?i)\.(?:json|ya?ml|toml|ini|cfg|conf|properties|xml|gradle|tf|mod)$"
    r"|(?:^|/)(?:\.\w+rc|\.env|\.[\w-]+-versions?|requirements|(?:docker|make|gem)file)[^/]*$"
    r"|(?:config|settings)[^/]*$"
)
_CODING_SLIP = re.compile(
    r"(?i)assert|expect|\bfail(?:ed|ing)?\b|(?:syntax|indentation|name|reference)error"
    r"|\bTS\d+|error\[E\d+|undefined:|unused|found \d+ error"
)
_WRONG_PATH = re.compile(r"(?i)no such file|(?<!command )not found|does not exist|did not match")
_WORD = re.compile(r"[a-z0-9]+")


class Recovery(Struct, frozen=True):
    """`fixes` were done before `success`; with none, `success` is another way to the same end."""

    failure: Step
    fixes: tuple[Step, ...]
    success: Step | None  # None when only the run's outcome shows that the fix worked
    explanation: str


def find_recoveries(run: Run) -> Iterator[Recovery]:
    acting = [
        index
        for index, step in enumerate(run.steps)
        if step.kind != "look" and not (step.failed and never_ran(step.output))
    ]
    for position, index in enumerate(acting):
        failure = run.steps[index]
        if failure.failed and failure.kind != "edit" and error_message(failure.output):
            window = acting[position + 1 : position + 1 + _RETRY_WINDOW]
            recovery = _recovery_from(run, index, window)
            if recovery and _is_worth_a_note(recovery, run.steps[:index]):
                yield recovery


def goals(step: Step) -> list[Goal]:
    if step.kind == "call":
        return [Goal(step.action.partition("(")[0])]
    return [goal_of(part) for part in working_parts(step.action)] if step.kind == "shell" else []


def _recovery_from(run: Run, failed_at: int, window: list[int]) -> Recovery | None:
    failure = run.steps[failed_at]
    retries = [index for index in window if _retries(run.steps[index], failure)]
    if not retries:
        return _recovery_without_retry(run, failed_at, window)

    # An error that comes back belongs to the later attempt: what was tried so far did not work.
    # One that gives way to another was fixed, provided that the command works in the end.
    failing, outcomes = next(groupby(retries, key=lambda index: run.steps[index].failed))
    failed_again = [run.steps[index] for index in outcomes] if failing else []
    if len(failed_again) == len(retries):
        return None
    if error_message(failure.output) in (error_message(step.output) for step in failed_again):
        return None

    retry = run.steps[retries[0]]
    fixes = [run.steps[index] for index in window if index < retries[0]]
    fixes = list(filter(_may_be_a_fix, [*fixes, *_preparations(retry, failure)]))
    if not fixes and (retry.failed or _same_command(retry, failure)):
        return None  # luck is no lesson
    explanation = _explanation(run, failed_at, retries[0])
    return Recovery(failure, tuple(fixes), run.steps[retries[len(failed_again)]], explanation)


def _recovery_without_retry(run: Run, failed_at: int, window: list[int]) -> Recovery | None:
    if not window or run.succeeded is False:
        return None
    failure, following = run.steps[failed_at], run.steps[window[0]]
    if not _may_be_a_fix(following):
        return None
    explanation = _explanation(run, failed_at, window[0])
    if _replaces(following, failure):
        return Recovery(failure, (), following, explanation)
    meant_as_a_fix = _MEANT_AS_A_FIX.search(following.thought)
    if run.succeeded and (meant_as_a_fix or _answers_the_error(following, explanation, failure)):
        return Recovery(failure, (following,), None, explanation)
    return None


def _retries(step: Step, failure: Step) -> bool:
    if step.kind != failure.kind:
        return False
    if step.kind == "call":
        similar = fuzz.partial_ratio(step.action, failure.action) >= _SAME_CALL_SIMILARITY
        return similar and goals(step) == goals(failure)
    return any(
        _covers(goal, failed_goal, failure.output)
        for goal in goals(step)
        for failed_goal in goals(failure)[-1:]
    )


def _preparations(retry: Step, failure: Step) -> Iterator[Step]:
    """What a retry such as `make clean && make` does first that the failed command did not."""
    if retry.kind == "shell":
        for part in working_parts(retry.action):
            if _covers(goal_of(part), goals(failure)[-1], failure.output):
                return
            if goal_of(part) not in goals(failure):
                yield Step("shell", part)


def _covers(goal: Goal, failed: Goal, output: str) -> bool:
    """The same goal, or the same test runner on all tests or on those that had failed."""
    if goal == failed:
        return True
    if goal.program != failed.program or not _TEST_RUNNER.search(goal.program):
        return False
    return all(operand in output for operand in goal.operands)


def _replaces(step: Step, failure: Step) -> bool:
    """Another command for the same job, such as `pnpm install` for `npm install`."""
    if step.kind == "edit":
        return False
    if _CHANGE_OF_PLAN.search(step.thought) or _words(failure.action) < _words(step.action):
        return True
    if _words(failure.action) == _words(step.action):
        return True
    goal, failed = goals(step)[-1:], goals(failure)[-1:]
    return bool(goal and failed and goal[0].operands and goal[0].operands == failed[0].operands)


def _answers_the_error(step: Step, explanation: str, failure: Step) -> bool:
    answer = f"{step.action} {step.change} {explanation}".lower()
    complaint = _words(error_message(failure.output)) - _words(failure.action)
    return any(len(word) > 3 and word in answer for word in complaint)


def _may_be_a_fix(step: Step) -> bool:
    return not (step.failed or _QUERY.match(step.action) or _TIDYING.search(step.action))


def _explanation(run: Run, failed_at: int, settled_at: int) -> str:
    """The agent's diagnosis: while it worked on the error, else right after."""
    said = [step.thought for step in run.steps[failed_at + 1 : settled_at + 1]]
    afterwards = run.closing_words if settled_at == len(run.steps) - 1 else ""
    return explanation_in("\n".join(said)) or explanation_in(afterwards)


def _is_worth_a_note(recovery: Recovery, earlier: Sequence[Step]) -> bool:
    error = error_message(recovery.failure.output)
    if not recovery.fixes and recovery.success:
        return not (
            _THROWAWAY_SCRIPT.search(recovery.failure.action)
            or _TIDYING.search(recovery.success.action)
            or _was_mistyped(recovery.failure, recovery.success, error)
        )
    if len({fix.action for fix in recovery.fixes}) > _MOST_FIXES:
        return False
    if any(fix.kind != "edit" or _SETTINGS_FILE.search(fix.action) for fix in recovery.fixes):
        return True
    # Failing and then editing the code is just programming, unless the agent learned why.
    own_work = {step.action for step in earlier if step.kind == "edit"}
    is_own_slip = all(fix.action in own_work for fix in recovery.fixes)
    return bool(recovery.explanation) and not is_own_slip and not _CODING_SLIP.search(error)


def _was_mistyped(failure: Step, success: Step, error: str) -> bool:
    before, after = _arguments(failure), _arguments(success)
    if len(before) != len(after):
        return False
    changed = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
    if len(changed) != 1:
        return False
    old, new = changed[0]
    if re.sub(r"[\d.]", "", old) == re.sub(r"[\d.]", "", new):
        return False  # another version, port or limit
    if failure.kind == "shell" and old == before[0]:
        return OSA.distance(old, new) == 1 and old in error and not new.endswith(old)
    return OSA.distance(old, new) == 1 or bool(_WRONG_PATH.search(error) and old in error)


def _same_command(first: Step, second: Step) -> bool:
    """Apart from waiting first, or asking for more or less output."""
    return _arguments(first) == _arguments(second)


def _arguments(step: Step) -> list[str]:
    command = re.sub(r"^sleep \S+ (?:&& |; )?", "", without_plumbing(step.action))
    ignored = ("-q", "-v", "-vv", "-x", "--quiet", "--verbose", "again", "retry")
    return [word for word in command.split() if word.lower() not in ignored]


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
