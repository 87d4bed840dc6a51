"""Check an agent's proposal against what it may see, so that no refusal tells it more."""

from msgspec.structs import replace

from curator.model.decision import Proposal
from curator.model.errors import Refused
from curator.model.note import Note
from curator.model.words import listed
from curator.notes import markdown
from curator.review.serving.gate import Gate


def about_served(gate: Gate, proposal: Proposal) -> Proposal:
    """The proposal, with the paths of the served notes that it is about."""
    if proposal.target is None:
        return proposal
    target = _itself(gate, proposal.target)
    if proposal.section:
        markdown.section_named(gate.page(target).body, proposal.section, target.name)
    other = proposal.other and _itself(gate, proposal.other).path
    return replace(proposal, target=target.path, other=other)


def _itself(gate: Gate, reference: str) -> Note:
    """What was said about a superseded note need not hold for its successor."""
    found = gate.find(reference)
    if not gate.is_called(found[0], reference):
        successors = listed(note.path for note in found)
        raise Refused(f"{reference!r} is superseded. Read {successors}, and name that instead")
    return found[0]
