"""Find the versions and settings that a run's tools demanded."""

import re
from collections.abc import Iterator

from msgspec import Struct

from curator.agents.extract.prose import assertions
from curator.agents.extract.values import Run, Step

_THING = r"(?P<thing>[A-Za-z][\w.+-]*?)"
_NUMBER = r"v?\d+(?:\.(?:\d+|x))*"
_BOUND = rf"(?:[<>~=^]=?|>) ?{_NUMBER}"
_VERSION = (
    rf"(?P<version>(?:{_BOUND}(?:(?:, ?| \|\| | ){_BOUND})*|(?<=[ \"']){_NUMBER})"
    r"(?:\+| (?:or|and) (?:newer|later|higher|above|greater))?)(?![\w%])"
)
_SUBJECT = r"(?:(?P<subject>[\w@][\w@./-]*(?: v?\d[\w.]*)?)['\"`]? )?"
_VERSION_DEMANDS = tuple(
    re.compile(pattern, re.I)
    for pattern in (
        rf"{_SUBJECT}requires a different {_THING}: \S+ not in '{_VERSION}",
        rf"engine \"{_THING}\" is incompatible.*?expected version \"{_VERSION}",
        rf"required: \{{ ?\"?{_THING}\"?: ?['\"]{_VERSION}",
        rf"{_SUBJECT}(?:requires|needs) (?P<minimum>at least )?{_THING}(?: version)? ?{_VERSION}",
        rf"\b{_THING}(?: version)? ?['\"]?{_VERSION}['\"]? is required",
        rf"\b{_THING} (?:version )?must be (?P<minimum>at least )?(?:version )?{_VERSION}",
    )
)
_VARIABLE = r"[`'\"$]?\b(?P<thing>[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)\b[`'\"]?"
# A key in a settings file, told from a plain word by its shape: a_b, a.b or aB.
_OPTION = r"[`'\"]?\b(?P<thing>[a-z][a-z0-9]*(?:[_.][a-z0-9]+|[A-Z][a-z0-9]+){1,6})\b[`'\"]?"
_ENVIRONMENT = r"(?i:env(?:ironment)?[ _]var(?:iable)?s?)"
_SETTING_DEMANDS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"{_VARIABLE}(?: {_ENVIRONMENT}| setting)?:? "
        r"(?:(?:is |was )?(?:not set|unset|missing|required)|must be (?:set|defined)"
        r"|needs to be set|must not be empty|unbound variable)",
        rf"{_ENVIRONMENT} (?:not found|not set|missing|required): {_VARIABLE}",
        rf"(?i:missing|requires?|needs|set) (?:required |the )?(?:{_ENVIRONMENT}|config\w*|setting)"
        rf":? {_VARIABLE}",
        rf"(?i:missing|requires?|needs|set) (?:the )?{_VARIABLE} (?:{_ENVIRONMENT}|to be set)",
        rf"(?:requires|needs) {_VARIABLE}",
        rf"^(?:E +)?KeyError: {_VARIABLE}",
        rf"(?i:must|needs? to|ha(?:ve|s) to) (?:set|enable) {_OPTION}",
        rf"{_OPTION} (?:must|needs to|has to) be (?:set|enabled|configured)",
        rf"(?:requires|needs) (?:setting )?{_OPTION}(?:=| to be (?:set|enabled))",
    )
)
# Words that the patterns can take for a name.
_NO_NAME = re.compile(
    r"(?i)it|this|that|which|and|but|also|now|still|only|the|a|an|to|of|for|about|least|most|than"
    r"|just|exactly|version|error|package|project|module|library|repo|app|build|script|tool"
)
_COUNTED = re.compile(r" ?(?:[a-z]+s|[kmg]i?b|ms|more)\b", re.I)
# Source code holds messages that may never have been raised.
_QUOTED_SOURCE = re.compile(r"\b(?:raise \w+\(|throw new )|^>? +assert |^[\w./-]+:\d+:\s*[#/]")
_LONGEST_LINE = 500
_MOST_LINES_IN_A_REMARK = 3


class Requirement(Struct, frozen=True):
    subject: str  # who demands it; empty when the text does not say
    thing: str
    version: str  # empty for a setting
    statement: str
    step: Step  # the one whose output bears it out


def find_requirements(run: Run) -> list[Requirement]:
    """One for each thing that is demanded, a tool's own words before the agent's."""
    found: dict[str, Requirement] = {}
    for requirement in (*_stated_by_tools(run), *_stated_by_the_agent(run)):
        found.setdefault(_key(requirement), requirement)
    return list(found.values())


def _stated_by_tools(run: Run) -> Iterator[Requirement]:
    for step in run.steps:
        lines = step.output.split("\n")
        # A long file or page that the agent read is mostly about other things.
        if step.kind == "shell" or step.failed or len(lines) <= _MOST_LINES_IN_A_REMARK:
            for line in lines:
                if len(line) <= _LONGEST_LINE and not _QUOTED_SOURCE.search(line):
                    yield from _demands(line.strip(), step)


def _stated_by_the_agent(run: Run) -> Iterator[Requirement]:
    """An agent's word counts only when what it had seen bears it out, or it acted on it."""
    for seen, text in enumerate([*(step.thought for step in run.steps), run.closing_words]):
        for sentence in assertions(text):
            for step in reversed(run.steps[max(seen - 3, 0) : seen]):
                yield from filter(_is_borne_out, _demands(sentence, step))
            for step in run.steps[seen : seen + 1]:
                yield from filter(_is_acted_on, _demands(sentence, step))


def _is_acted_on(requirement: Requirement) -> bool:
    step = requirement.step
    done = f"{step.action}\n{step.change}\n{step.output}"
    return not step.failed and bool(re.search(rf"(?i)\b{re.escape(_key(requirement))}\b", done))


def _key(requirement: Requirement) -> str:
    return requirement.thing.lower().removesuffix(".js")


def _is_borne_out(requirement: Requirement) -> bool:
    output = requirement.step.output.lower()
    number = re.search(r"\d+(?:\.\d+)*", requirement.version)
    if number and not re.search(rf"(?<![\d.]){re.escape(number[0])}(?!\d)", output):
        return False
    return _key(requirement) in output


def _demands(text: str, step: Step) -> Iterator[Requirement]:
    for pattern in _SETTING_DEMANDS:
        if match := pattern.search(text):
            yield Requirement("", match["thing"], "", text, step)
    for pattern in _VERSION_DEMANDS:
        match = pattern.search(text)
        if match and _names_a_version(match):
            subject = match.groupdict().get("subject") or ""
            version = match["version"] + (" or newer" if match.groupdict().get("minimum") else "")
            subject = "" if _NO_NAME.fullmatch(subject) else subject
            yield Requirement(subject, match["thing"], version, text, step)
            return


def _names_a_version(match: re.Match[str]) -> bool:
    """Not "needs about 5 minutes" or "password must be at least 8 characters"."""
    if _NO_NAME.fullmatch(match["thing"]):
        return False
    if "must be" in match[0]:
        return "version" in match[0].lower()
    is_count = match["version"].isdigit() and not match[0].endswith("required")
    return not (is_count and _COUNTED.match(match.string, match.end()))
