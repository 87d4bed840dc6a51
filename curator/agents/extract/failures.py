"""Recognise a failure in a tool's output, and the one line that names it."""

import re

# The most telling first: a build prints its cause long before "command failed".
_ERROR_LINES = tuple(
    re.compile(pattern)
    for pattern in (
        r"^(?:E +|Uncaught |Caused by: )?[\w.:]*\w(?:Error|Exception)(?: \[\w+\])?: +\S",
        r"(?i)^\W*(?:\S+ ){0,3}?(?:fatal(?: error)?|error(?:\[\w+\]| \w+\d)?|panic): +\S",
        r"(?i)^(?:npm (?:err!|error) |\[error\] |error\b(?! handling))\W*\w",
        r"(?i)command not found|: not found$|permission denied|connection (?:refused|reset)"
        r"|no such file or directory|cannot (?:find|connect)|could not (?:find|connect|resolve)"
        r"|segmentation fault|out of memory|address already in use|no space left|timed out"
        r"|format error|\bis (?:required|not set)\b|\bmust be set\b"
        r"|\[rejected\]|^killed$|\*\*\* |\b[45]\d\d (?:bad|unauth|forbid|not|too|internal|service)",
        r"^(?:--- )?FAIL(?:ED|URE)?\b|\b[1-9]\d* (?:failed|failing|errors?\b(?! fixed))"
        r"|(?i:^(?:\w+ ){0,3}(?<!\b0 )(?<!\bno )fail(?:ed|s)\b|^unable to\b)",
    )
)
_NO_VERDICT = re.compile(r"(?i)^\W*(?:npm )?warn|\bPASSED\b\s*\[|^[✓✔]")
_SAYS_LITTLE = re.compile(
    r"(?i)^\W*(?:error: )?exit(?:ed with)? (?:code|status)|^npm \S+ (?:code|errno|syscall|path) "
    r"|subprocess-exited-with-error|^traceback|command failed|complete log"
)
_HAPPY_ENDING = re.compile(
    r"(?i)\b(?:passed|passing|succeeded|successful(?:ly)?|success|fixed|resolved)\b|^ok\b"
)
_UNHAPPY = re.compile(r"(?i)(?<!\b0 )(?<!\bno )\b(?:fail(?:ed|ing|ures?)?|errors?|not)\b|Error:")
_NEVER_RAN = re.compile(
    r"(?i)<tool_use_error>|user (?:doesn't want|rejected|denied)|interrupted by user"
    r"|requested permissions? to|permission to use .* denied|requires approval"
)
_LINE_NOISE = re.compile(
    r"^(?:\[?\d{4}-\d\d-\d\d[T ][\d:.,]+Z?\]? *|#\d+ [\d.]+ |[E│×] +|npm (?:ERR!|error) "
    r"|(?i:\[?(?:error|fatal)[]:]? +))+"
)
_ABSOLUTE_FOLDERS = re.compile(r"(?<![\w:/.])/(?:[\w.@+-]+/)+")
_LONGEST_ERROR_LINE = 1000  # anything longer is data, such as minified code


def reads_as_failure(output: str) -> bool:
    """For output that came with no exit status."""
    last_line = output.rpartition("\n")[2]
    if _HAPPY_ENDING.search(last_line) and not _UNHAPPY.search(last_line):
        return False
    return any(pattern.search(line) for line in _lines(output) for pattern in _ERROR_LINES)


def never_ran(output: str) -> bool:
    """The harness or its user stopped the call, which says nothing about the project."""
    return bool(_NEVER_RAN.search(output))


def error_line(output: str) -> str:
    """The line of a failure's output that best names it; empty when none says anything."""
    lines = [line for line in _lines(output) if not _SAYS_LITTLE.search(line)]
    if "Traceback (most recent call last)" in output:
        lines.reverse()  # of chained exceptions, the last one ended the program
    matches = (line for pattern in _ERROR_LINES for line in lines if pattern.search(line))
    return next(matches, lines[-1] if lines else "")


def error_message(output: str) -> str:
    """The error without what differs between machines and runs."""
    line = _LINE_NOISE.sub("", error_line(output))
    return " ".join(_ABSOLUTE_FOLDERS.sub("", line).split()).rstrip(".:")


def _lines(output: str) -> list[str]:
    lines = (line.strip() for line in output.split("\n") if len(line) <= _LONGEST_ERROR_LINE)
    return [line for line in lines if line and not _NO_VERDICT.search(line)]
