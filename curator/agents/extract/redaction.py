"""Mask the secrets in a run, while its texts are still whole.

detect-secrets says what a secret looks like. It is made to flag lines of source code, so the
patterns here add what a shell session shows, and the extent of a key that spans lines.
"""

import re
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from curator.agents.extract.values import Run, Step

MASK = "[REDACTED]"

_SECRET_NAME = (
    r"(?:(?:passw(?:or)?d|passphrase|secret)(?:[_-]\w{1,30})?|key|token|credentials?"
    r"|(?<![a-z])(?:pass|pwd|auth|pat)|mysql_pwd)"
)
_QUOTED = r"""\\?"(?P<double>(?:[^"\\\n]|\\[^"\n]|\\"(?![,}\s]))+)|'(?P<single>[^'\n]+)"""
_VALUE = rf"""(?:{_QUOTED}|(?P<bare>[^\s"'`]+))"""

# Masked first: the detectors take quadratic time on one long word, and see only a key's first line.
_BLOCKS = re.compile(
    r"-{4,5} ?BEGIN [A-Z0-9 ]+-{4,5}.*?(?:-{4,5} ?END [A-Z0-9 ]+-{4,5}|\Z)"
    r"|(?:^[A-Za-z0-9+/=]{16,}\n)+(?:[A-Za-z0-9+/=]+\n)?-----END [A-Z0-9 ]+-----"
    r"|PuTTY-User-Key-File.*?(?:Private-MAC: \w+|\Z)"
    r"|(?<![\w+/])[\w+/]{200}[\w+/=-]*",
    re.S | re.M,
)
# In each, the last group that matched is the secret.
_IN_A_SHELL = tuple(
    re.compile(pattern, re.I)
    for pattern in (
        r"://[^\s:/@]*:([^\s\"']{1,200})@",
        r"://([\w-]{16,})@",
        r"\bbearer +(?!token\b|auth)([\w.~+/=-]{6,})",
        r"\b(?:authorization|cookie)\\?[\"']?: *\\?[\"']?(?:(?:bearer|basic|token) +)?([^\n\"']+)",
        rf"{_SECRET_NAME}[\"']?\]? *=(?!=) *{_VALUE}",
        rf"{_SECRET_NAME}\\?[\"']?: *(?:{_QUOTED})",
        # Unquoted after a colon, but not prose ("invalid token: expired at noon") or a name.
        rf"{_SECRET_NAME}[\"']?: +(?![a-z]+ |(?-i:[A-Z]+(?:_[A-Z]+)+\b))([^\s\"']{{4,}})",
        rf"(?<!\S)--?[\w-]{{0,30}}{_SECRET_NAME} +(?!-){_VALUE}",
        rf"(?:_(?:key|token|password)|authtoken|requirepass|identified by) +"
        rf"(?=[\"']|\S*\d){_VALUE}",
        rf"\b(?:password|passphrase|token|key|secret) (?:is |was |to )?"
        rf"(?=[^\s\d]*\d)(?=\S{{8}}){_VALUE}",
        rf"\b(?:user \w+ (?:with )?|with )password +(?=['\"]){_VALUE}",
        r"\bcurl\b[^\n]{0,300}? (?:-u|--user) *[\"']?[^\s:]+:([^\s\"']+)",
        rf"\b(?:(?:mysql\w*|mariadb)\b[^\n]{{0,200}}? (?-i:-p)"
        rf"|(?:sshpass|login)\b[^\n]{{0,200}}? -p *"
        rf"|redis-cli\b[^\n]{{0,200}}? -a +){_VALUE}",
        r"\b((?:sk-|[sr]k_test_|github_pat_|hf_|npm_(?![a-z]+_)|whsec_|(?-i:AIza))[\w-]{20,})",
    )
)
_REFERENCE = re.compile(
    r"\$\{?[A-Z_]+\}?|\$\(\w*|\$\{\{|os\.(?:environ|getenv)\W*|process\.env\.\w+"
)
_REST_OF_TOKEN = re.compile(r"[\w.+/=-]*")
_LONG_TOKEN = re.compile(r"[\w+/-]{24,}=*")
_SHORTEST_DISTINCTIVE = 8

_Span = tuple[int, int]


def redact_run(run: Run) -> Run:
    """A secret that is recognised in one place is masked wherever else the run repeats it."""
    texts = {run.id, run.domain, run.closing_words}
    for step in run.steps:
        texts |= {step.action, step.change, step.thought, step.output}
    clean = _redact_together(texts)
    steps = (
        Step(
            kind=step.kind,
            action=clean[step.action],
            change=clean[step.change],
            thought=clean[step.thought],
            output=clean[step.output],
            failed=step.failed,
        )
        for step in run.steps
    )
    return replace(
        run,
        id=run.id if clean[run.id] == run.id else "",  # masked ids would all be one id
        domain=clean[run.domain],
        closing_words=clean[run.closing_words],
        steps=tuple(steps),
    )


def _redact_together(texts: set[str]) -> dict[str, str]:
    unblocked = {text: _BLOCKS.sub(MASK, text) for text in texts}
    spans = {text: list(_secret_spans(text)) for text in unblocked.values()}
    secrets = {text[start:end] for text, found in spans.items() for start, end in found}
    distinctive = list(filter(_is_distinctive, secrets))
    for text, found in spans.items():
        found.extend(span for secret in distinctive for span in _occurrences(secret, text))
    return {original: _masked(text, spans[text]) for original, text in unblocked.items()}


def _is_distinctive(secret: str) -> bool:
    """Masking a password such as "postgres" everywhere would only garble the text around it."""
    is_name = re.fullmatch(r"[A-Za-z][a-z]*|[a-z_.]+|[A-Z_]+", secret)
    return len(secret) >= _SHORTEST_DISTINCTIVE and not is_name and secret != MASK


def _secret_spans(text: str) -> Iterator[_Span]:
    for pattern in _IN_A_SHELL:
        for match in pattern.finditer(text):
            start, end = match.span(match.lastindex or 0)
            if not _REFERENCE.fullmatch(text, start, end):
                yield start, end
    yield from _vendor_tokens(text)
    yield from _keyword_values(text)
    yield from _random_tokens(text)


def _vendor_tokens(text: str) -> Iterator[_Span]:
    for pattern in _vendor_patterns():
        for match in pattern.finditer(text):
            token = match[0].strip(' \n\t=:"')
            start = text.index(token, match.start())
            # Some patterns stop once they are sure, such as before a JWT's signature.
            rest = _REST_OF_TOKEN.match(text, start + len(token))
            yield start, rest.end() if rest else match.end()


@cache
def _vendor_patterns() -> tuple[re.Pattern[str], ...]:
    """The plugins' patterns alone: their scanning entry points can verify secrets online."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.basic_auth import BasicAuthDetector
    from detect_secrets.plugins.ip_public import IPPublicDetector

    # An address is no secret, and of a URL only the password is.
    plugins: dict[str, type] = get_mapping_from_secret_type_to_class()
    wanted = set(plugins.values()) - {IPPublicDetector, BasicAuthDetector}
    return tuple(pattern for plugin in wanted for pattern in getattr(plugin, "denylist", ()))


def _keyword_values(text: str) -> Iterator[_Span]:
    from detect_secrets.plugins.keyword import DENYLIST_REGEX, KeywordDetector

    detector = KeywordDetector()
    has_keyword = re.compile(DENYLIST_REGEX, re.I).search
    for line in re.finditer(r".+", text):
        if has_keyword(line[0]):
            for secret in detector.analyze_string(line[0]):
                for start, end in _occurrences(secret, line[0]):
                    yield line.start() + start, line.start() + end


def _random_tokens(text: str) -> Iterator[_Span]:
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

    detector = Base64HighEntropyString()
    for match in _LONG_TOKEN.finditer(text):
        is_mixed = all(re.search(kind, match[0]) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
        if is_mixed and detector.calculate_shannon_entropy(match[0]) > detector.entropy_limit:
            yield match.span()


def _occurrences(secret: str, text: str) -> Iterator[_Span]:
    start = text.find(secret)
    while start >= 0:
        yield start, start + len(secret)
        start = text.find(secret, start + 1)


def _masked(text: str, spans: list[_Span]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not pieces:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]
