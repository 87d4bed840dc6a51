"""Links, headings and sections of a Markdown body, found without a full parse."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from curator.model.errors import Refused
from curator.model.note import Link, Naming
from curator.model.relations import LINKS_TO, layer_of
from curator.model.words import fold, listed

_FENCE = re.compile(
    r"^[ \t>]*+(?:[-*+] |\d+\. )?(?:(`{3,}+)[^`\n]*+|(~{3,}+).*+)"
    r"(?:\n(?![ \t>]*+(?:\1`*|\2~*)[ \t\r]*$).*+)*+(?:\n.*+)?",
    re.MULTILINE,
)
_CODE_SPAN = re.compile(r"(?<![`\\])(`{1,8}+)(?!`)(?:[^\n]|\n(?![ \t\r]*\n)){1,2000}?(?<!`)\1(?!`)")
_INDENTED = re.compile(r"^(?![ \t]|[-*+] |\d+[.)] ).+\n(?:\r?\n)++((?:(?: {4}|\t).*+\n?)++)", re.M)
_WIKILINK = re.compile(r"\[\[([^\[\]\n]{1,400}+)\]\]")
_INLINE_LINK = re.compile(
    r"\](?<!\\\])\([ \t]*+(?:<([^<>\n]{1,999}+)>|((?:[^\s()]|\([^\s()]*+\)){1,999}+))"
    r"""(?:[ \t]++(?:"[^"\n]*+"|'[^'\n]*+'))?[ \t]*\)"""
)
_DEFINITION = re.compile(r"^ {0,3}\[(?!\^)[^\]\n]++\]:[ \t]*+(?:<([^<>\n]++)>|(\S++))", re.M)
_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:|//")
_HEADING = re.compile(r"^(#{1,6})[ \t\xa0]++(\S.*+)", re.MULTILINE)
_UNDERLINED = re.compile(r"\s*+([^\s#].*+)\n=+[ \t\r]*$", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_BANNER = re.compile(
    r"<!-- proposed-update:BEGIN ?(?>(?P<name>[^\n]{0,500}?) ?-->)"
    r"(?P<text>(?:(?!<!-- proposed-update:BEGIN).)*?)"
    r"<!-- proposed-update:END -->[ \t]*(?:\r?\n)*",
    re.DOTALL,
)


class Section(NamedTuple):
    level: int
    heading: str
    start: int
    text_start: int
    end: int


def _blank(match: re.Match[str]) -> str:
    return "\n".join(" " * len(line) for line in match[0].split("\n"))


def without_fences(text: str) -> str:
    """The text with fenced code blanked, so that offsets and lines stay as they are."""
    return _FENCE.sub(_blank, text) if "```" in text or "~~~" in text else text


def without_code(text: str) -> str:
    return _without_spans(without_fences(text))


def _without_spans(text: str) -> str:
    return _CODE_SPAN.sub(_blank, text) if "`" in text else text


def body_links(body: str) -> list[Link]:
    if "[" not in body:
        return []
    if "\n    " in body or "\n\t" in body:
        body = _INDENTED.sub(lambda m: m[0][: m.start(1) - m.start()], without_fences(body))
    paragraphs = without_fences(body).split("\n\n")  # no code span reaches past one
    prose = _without_spans("\n\n".join([part for part in paragraphs if "[" in part]))
    found = links_in(prose)
    if "]:" in prose:
        found += _path_links(_DEFINITION.findall(prose), LINKS_TO)
    return found


def links_in(text: str, relation: str = LINKS_TO) -> list[Link]:
    layer = layer_of(relation)
    names = (inner.split("|")[0].split("#")[0].strip(" \\") for inner in _WIKILINK.findall(text))
    found = [Link(name, relation, layer) for name in names if name]
    if "](" in text:
        found += _path_links(_INLINE_LINK.findall(text), relation)
    return found


def _path_links(matches: list[tuple[str, str]], relation: str) -> Iterator[Link]:
    for bracketed, bare in matches:
        url = bracketed or bare
        if not _SCHEME.match(url) and (path := unquote(url.split("#")[0].split("?")[0])):
            yield Link(path, relation, layer_of(relation), Naming.PATH)


def _heading_text(match: re.Match[str]) -> str:
    text = match[2].rstrip()
    bare = text.rstrip("#")
    return bare.rstrip() if bare.endswith(" ") else text


def first_heading(body: str) -> str:
    match = _HEADING.search(body)
    if above := (body[: match.start()] if match else body).strip():
        if underlined := _UNDERLINED.match(above):
            return underlined[1].strip()
        if match and ("```" in above or "~~~" in above or "<!--" in above):
            match = _HEADING.search(_COMMENT.sub(_blank, without_code(body)))
            match = match and _HEADING.match(body, match.start())
    return _heading_text(match) if match else ""


def sections(body: str) -> list[Section]:
    """Each heading with all that is under it, up to the next heading of its level or above."""
    found: list[Section] = []
    next_start = [len(body)] * 7  # by level
    for match in reversed(list(_HEADING.finditer(without_fences(body)))):
        level = len(match[1])
        text_start = min(match.end() + 1, len(body))
        found.append(
            Section(level, _heading_text(match), match.start(), text_start, next_start[level])
        )
        next_start[level:] = [match.start()] * (7 - level)
    return found[::-1]


def section_named(body: str, heading: str, note: str) -> Section:
    every = sections(body)
    wanted = fold(heading.lstrip("# ").strip())
    matching = [section for section in every if fold(section.heading) == wanted]
    if len(matching) > 1:
        raise Refused(f"the section is ambiguous: {note} has {len(matching)} headings {heading!r}")
    if not matching:
        there = listed((section.heading for section in every), 8) or "none"
        raise Refused(f"{note} has no section {heading!r}. Its headings: {there}")
    return matching[0]


def banners(body: str) -> list[re.Match[str]]:
    """The proposed-update blocks, other than examples of one in code."""
    prose = without_code(body)
    return [match for match in _BANNER.finditer(body) if prose[match.start()] == "<"]


def without_banners(body: str, named: str | None = None) -> str:
    if "proposed-update:" in body:
        for banner in reversed(banners(body)):
            if named in (None, banner["name"]):
                body = body[: banner.start()] + body[banner.end() :]
    return body
