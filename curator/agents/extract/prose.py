"""Pick out what an agent asserts from its plans, guesses and questions."""

import re

_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.S)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_UNSURE = re.compile(r"(?i)\b(?:maybe|might|may|perhaps|probably|possibly|if|whether)\b|\?$")
_GIVES_A_REASON = re.compile(
    r"(?i)\b(?:because|since|due to|caused by|(?:cause|problem|issue) (?:is|was)|requires?|needs"
    r"|expects|missing|no longer|dropped|removed|renamed|defaults? to|so|conflicts?|incompatible"
    r"|(?:is|are|was|does|has) ?n[o']t)\b"
)
_LONGEST_SENTENCE = 400


def assertions(text: str) -> list[str]:
    sentences = (part.strip(" -*") for part in _SENTENCE_END.split(_CODE_BLOCK.sub("\n", text)))
    return [
        sentence
        for sentence in sentences
        if 0 < len(sentence) <= _LONGEST_SENTENCE and not _UNSURE.search(sentence)
    ]


def explanation_in(text: str) -> str:
    """The last assertion that gives a reason: earlier ones came before the agent had looked."""
    return next(filter(_GIVES_A_REASON.search, reversed(assertions(text))), "")
