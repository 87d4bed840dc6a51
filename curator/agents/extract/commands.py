"""What a shell command is for, so that two spellings of one attempt can be told from two tasks."""

import re

from msgspec import Struct

_TOKEN = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s;|&]|(?<=>)&|&(?=>))+|&&|\|\|?|[;\n]""")
_SEPARATORS = frozenset(("&&", "||", "|", ";", "\n"))
_HEREDOC_BODY = re.compile(r"(<<-? ?['\"]?\w+['\"]?[^\n]*)\n.*", re.S)
_PLUMBING = re.compile(r" *(?:\d?>&\d|[\d&]?> ?/dev/null|\| *(?:tail|head|grep|tee)\b[^;&\n]*)")
_LAUNCHERS = re.compile(
    r"^(?:(?:\w+=(?:\"[^\"]*\"|'[^']*'|\S*)|sudo|env|time|timeout \S+|npx|bundle exec"
    r"|(?:uv|poetry|pipenv) run|\S*python[\d.]* -m|(?:re-?)?run|retry|execute) +)+",
    re.I,
)
_LOOKS = re.compile(
    r"(?:\S*/)?(?:ls|ll|cat|head|tail|less|grep|rg|find|fd|tree|wc|pwd|which|whereis|type|file|stat"
    r"|diff|du|df|ps|lsof|ss|netstat|env|printenv|echo|printf|whoami|id|uname|date|sleep|true|test"
    r"|\[|cd|sort|uniq|cut|awk|jq|nl|sed(?! -i)|command -v"
    r"|git (?:status|log|diff|show|blame|branch)"
    r"|(?:pip3?|npm|docker(?:[ -]compose)?|kubectl|brew|nvm|systemctl)"
    r" (?:ls|list|show|view|info|freeze|ps|logs|get|describe|inspect|images|status)"
    r"|read|view|open|check|inspect|look|search|list|examine|review|finish|done|submit)(?:[\s:]|$)"
    r"|.* (?:--version|--help)$|\S+ (?:-v|-V|-h|-version|version)$",
    re.I,
)
_WRITES_A_FILE = re.compile(r" >>? ?[\w.~/$\"']")
_FILE_EDIT = re.compile(r"sed -i.* (\S+)|(?:cat|echo|printf)\b.* >>? ?(\S+)(?: <<.*)?")
_SWITCHES = frozenset(("-d", "-g", "-q", "-s", "-v", "-x", "-y", "-D", "-U"))  # take no value
_FILLER = frozenset(("run", "the", "again"))
_VERSION_PIN = re.compile(r"(?<=\w)(?:[=<>~]=?|[@:])[v^~]?\d.*")


class Goal(Struct, frozen=True):
    """A command without its options, launcher and version pins."""

    program: str
    operands: tuple[str, ...] = ()


def without_plumbing(command: str) -> str:
    """The command on one line, less the redirections and filters that only shape its output."""
    command = _HEREDOC_BODY.sub(r"\1", command).replace("\\\n", " ")
    return " ".join(_PLUMBING.sub("", command).strip().replace("\n", " ; ").split())


def working_parts(command: str) -> list[str]:
    """The simple commands of a chain that do more than look."""
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(without_plumbing(command)):
        if token in _SEPARATORS:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in map(" ".join, parts) if part and _does_work(part)]


def edited_file(command: str) -> str | None:
    """The file, for a command that does nothing but edit one."""
    parts = working_parts(command)
    edit = _FILE_EDIT.fullmatch(parts[0]) if len(parts) == 1 else None
    return (edit[1] or edit[2]).strip("\"'") if edit else None


def only_looks(command: str) -> bool:
    return not working_parts(command)


def goal_of(simple_command: str) -> Goal:
    words = _LAUNCHERS.sub("", simple_command).split()
    program, *arguments = [word for word in words if word.lower() not in _FILLER] or words
    operands = (
        _VERSION_PIN.sub("", word.strip("\"'"))
        for before, word in zip(["", *arguments], arguments, strict=False)
        if not word.startswith("-") and not _takes_value(before)
    )
    name = program.rpartition("/")[2].lower()
    return Goal(re.sub(r"^(python|pip)[\d.]+$", r"\1", name), tuple(operands))


def _does_work(part: str) -> bool:
    if part.startswith("#"):
        return False
    return bool(_WRITES_A_FILE.search(part)) or not _LOOKS.match(_LAUNCHERS.sub("", part))


def _takes_value(word: str) -> bool:
    return word.startswith("-") and "=" not in word and word not in _SWITCHES
