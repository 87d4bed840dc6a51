"""Rewrite one key's lines, as people and models type them, into the YAML that they meant."""

import re
from collections.abc import Iterator

from curator.notes import yaml
from curator.notes.yaml import Value

KEY = re.compile(
    r"""([ \t]*)("[^"\n]*"|'[^'\n]*'|[^\s#\-\[\]{}][^\n]*?)[ \t]{0,9}:(?=\s|$)"""
    r"|([ \t]*)([A-Za-z_][\w-]*)[:：](?!//)"
)
# These hold one token, so whatever follows a `#` there is a comment.
TOKEN_KEY = re.compile(
    r"id|type|(?:\w+_)?(?:status|confidence|days|date|version|count|hash|after|at)"
    r"|created|updated|last_verified|reviewed|supersedes|superseded_by|change"
)
LIST_KEYS = frozenset({"tags", "tag", "domain", "domains", "entities", "aliases", "alias"})
_NESTED = re.compile(r"( *(?:- +)*)((?:[\w-]+:(?: +|$))?)(.*)")
_ENTRY = re.compile(r"(?:- )?[\w-]+: +\S")
_COMMENT = re.compile(r"(?<!\s)\s+#(?:\s.*)?$")
_BLOCK_SCALAR = re.compile(r"[|>][-+\d]{0,2}(?:\s+#.*)?")
_WIKILINK = re.compile(r"!?\[\[[^\[\]\n]+\]\]")
_LIST_ITEM = re.compile(r"""\s*("[^"]*"|'[^']*'|(?:\[\[[^\[\]]*\]\]|[^,，])+)""")
_DASHES = re.compile(r"(?:^|\s)- ?")
_ELISION = re.compile(r"'(?:tis|twas|til|em|\d\ds?)\b", re.IGNORECASE)
_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’"}
# Valid YAML that other parsers read differently from how it was meant.
MISREAD = re.compile(r"\s#[^\s#]|\[\[|\{\{|: +[!&]\w|\xa0")


def mended(span: str, key: str, head_end: int, aliased: bool) -> Iterator[str]:
    """Rewrites of a key's lines, the most faithful first. `head_end` is just past its colon."""
    head = span[: head_end - 1].lstrip("\t") + ":"
    first, *rest = span[head_end:].split("\n")
    rest = [_spaces_for_indent(line) for line in rest]
    gap = " " if first.strip() else ""
    if _BLOCK_SCALAR.fullmatch(first.strip()):
        yield "\n".join([head + gap + first.strip(), *rest])
        yield "\n".join([head + gap + first.strip(), *(f"  {line}" for line in rest)])
        return
    if not rest or not first.strip() or first.strip()[0] in "#&[{":
        value = first.strip() if rest else _value(first.strip(), key, aliased)
        yield "\n".join([head + gap + value, *_nested(rest, key, aliased)])
    words = [line.strip() for line in (first, *rest) if line.strip()]
    if first.strip() and first.strip()[0] not in "#{":
        yield f"{head} {_value(' '.join(words), key, aliased)}"
    elif words and all(re.match(r"[-*•](?! *[\w-]+: )", word) for word in words):
        items = (_value(word[1:].strip(), key, aliased) for word in words)
        yield "\n".join([head, *(f"  - {item}" for item in items)])
    elif words and words[0].startswith("- ") and all(map(_ENTRY.match, words)):
        entries = (("  " if word[0] == "-" else "    ") + word for word in words)
        yield "\n".join([head, *_nested(list(entries), key, aliased)])
    elif words and not re.match(r"[-#{]|[\w-]+:(?: |$)", words[0]):
        yield f"{head} {yaml.spell(' '.join(words))}"


def labels_meant(value: Value) -> list[str]:
    """The list meant by valid YAML that reads otherwise: `{a, b}`, `"[a, b]"`, `[a: b, “c”]`."""
    if isinstance(value, dict):
        return [] if any(value.values()) else list(value)
    if isinstance(value, str):
        if value[:1] + value[-1:] in ("[]", "()") and not value.startswith("[["):
            return _items(value[1:-1])
        if value.startswith("-"):
            return _dashed(value)
        return _items(value) if "，" in value else []
    if not value or not any(isinstance(item, str) for item in value):
        return []
    labels = [label for item in value if (label := _label(item))]
    return labels if len(labels) == len(value) and labels != value else []


def _label(item: Value) -> str:
    if isinstance(item, dict) and len(item) == 1:
        [(before, after)] = item.items()
        return f"{before}: {after}" if isinstance(after, str) else ""
    if not isinstance(item, str):
        return ""
    return _unquoted(item) if item.startswith(("“", "‘")) else item


def _dashed(text: str) -> list[str]:
    return [item for part in _DASHES.split(text) if (item := part.strip())]


def _spaces_for_indent(line: str) -> str:
    text = line.lstrip(" \t\xa0")
    indent = line[: len(line) - len(text)].replace("\xa0", " ").expandtabs(2)
    return indent + re.sub(r"^(-|[\w-]+:)\t+", r"\1 ", text)


def _nested(lines: list[str], key: str, aliased: bool) -> Iterator[str]:
    block_scalar_under = None
    for line in lines:
        indent = len(line) - len(line.lstrip())
        inside = block_scalar_under is not None and indent > block_scalar_under
        match = _NESTED.fullmatch(line)
        if inside or not match or not (match[2] or "-" in match[1]):
            yield line
        elif _BLOCK_SCALAR.fullmatch(match[3]):
            block_scalar_under = indent
            yield line
        else:
            block_scalar_under = None
            yield match[1] + match[2] + _value(match[3], match[2].strip(": ") or key, aliased)


def _value(raw: str, key: str, aliased: bool) -> str:
    """One line's value, quoted if it needs to be, with its comment kept."""
    if not raw or re.match(r"#(?:[\s#]|$)", raw):
        return raw
    raw = re.sub(r"(?<!\s)\s+#", lambda gap: gap[0].replace("\t", " "), raw)
    is_alias = aliased and raw[0] == "*"
    if not _is_misread(raw, key, aliased) and (is_alias or _is_valid(raw)):
        return raw
    comment = _COMMENT.search(raw)
    text = raw[: comment.start()] if comment else raw
    return yaml.spell(_meant(text, key)) + (comment[0] if comment else "")


def _is_misread(raw: str, key: str, aliased: bool) -> bool:
    """Whether a parser, if it took this value at all, would read something else than was meant."""
    if raw.startswith("[["):
        return True
    if raw[0] in "\"'" or (aliased and raw[0] in "&*") or raw.startswith("!!"):
        return False
    if raw[0] == "[" and not re.search(r"[\[,]\s*\[\[", raw):
        return False
    if TOKEN_KEY.fullmatch(key):
        return raw[0] == "#" and key in ("id", "status") and " " not in raw
    return MISREAD.search(f": {raw}") is not None


def _is_valid(raw: str) -> bool:
    try:
        yaml.load(f"key: {raw}")
    except yaml.Invalid:
        return False
    return True


def _meant(text: str, key: str) -> str | list[str]:
    links = _WIKILINK.findall(text)
    if links and not _WIKILINK.sub("", text).strip(", []"):
        return links[0] if links == [text] else links
    if key in LIST_KEYS and text.startswith("- "):
        return _dashed(text)
    bracketed = text[0] == "[" and text[-1] == "]" and not text.startswith("[[")
    if bracketed and (key in LIST_KEYS or links or "]" not in text[:-1]):
        return _items(re.sub(r"(?<!\])\],? *\[(?!\[)", ",", text[1:-1]))
    if key in LIST_KEYS and (text[0] in "\"'" or (text[0] == "[" and "]" not in text)):
        return _items(text.removeprefix("["))
    return _unquoted(text)


def _items(text: str) -> list[str]:
    return [_unquoted(item.strip()) for item in _LIST_ITEM.findall(text) if item.strip()]


def _unquoted(text: str) -> str:
    closing = _QUOTES.get(text[0])
    if closing and len(text) > 1 and text[-1] == closing:
        inner = text[1:-1]
        # `"Fast" is not "good"` opens and closes with a quote, but is not one quotation.
        if not re.match(rf"[^{closing}]*\S{closing}\s", inner):
            return inner
    elif closing and closing not in text[1:] and not _ELISION.match(text):
        return text[1:]
    return text
