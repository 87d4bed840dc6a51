"""The MCP server's tools. Each signature and docstring is what the agent is told."""

from typing import Annotated, Literal

import msgspec
from pydantic import Field

from curator.model.decision import Proposal
from curator.model.serving import CONTEXT_NOTES, CONTEXT_TOKENS, Loadout, SkillChoice
from curator.vault import Vault

Limit = Annotated[int, Field(ge=1, le=100)]
Ref = Annotated[str, Field(description="A note's id, path or title")]
Name = Annotated[str, Field(description="Your name, for the reviewer")]
Layers = tuple[Literal["semantic", "temporal", "causal", "entity"], ...]
_ANONYMOUS = "agent"


class Tools:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self.reading = (
            self.context,
            self.search,
            self.read,
            self.neighbours,
            self.path,
            self.glossary,
            self.loadout,
        )
        self.asking = (
            self.propose_note,
            self.propose_change,
            self.report_contradiction,
            self.report_seen_again,
            self.choose_skills,
            self.expand_skill,
            self.collapse_skill,
            self.request_skill,
        )

    def context(
        self,
        task: str,
        domain: str = "",
        max_notes: Limit = CONTEXT_NOTES,
        max_tokens: Annotated[int, Field(ge=1)] = CONTEXT_TOKENS,
    ) -> str:
        """Get the notes that matter most for a task, as Markdown. Call this before you start."""
        given = self._vault.context(task, domain=domain, max_notes=max_notes, max_tokens=max_tokens)
        return given.markdown or given.why_empty

    def search(self, query: str, limit: Limit = 10) -> str:
        """Find the notes that have all of some words.

        The query may hold "phrases" and filters: tag:X domain:X entity:X type:X by:X path:X
        confidence:>0.6 is:reviewed is:fresh is:stale. A leading - negates a filter.
        """
        return _json(self._vault.search_served(query, limit))

    def read(self, note: Ref) -> str:
        """Read a note in full. For a superseded note you get its successor."""
        return self._vault.served(note).markdown

    def neighbours(self, note: Ref, layers: Layers = (), limit: Limit = 20) -> str:
        """List the notes that a note links to or is linked from, and the links among them."""
        return _json(self._vault.served_neighbours(note, layers, limit))

    def path(self, start: Ref, end: Ref, layers: Layers = ()) -> str:
        """Find a shortest chain of links between two notes."""
        return _json(self._vault.served_route(start, end, layers))

    def glossary(self, starting_with: str = "", limit: Limit = 30) -> str:
        """List the entities that the notes are about, the most used first."""
        return _json(self._vault.glossary(starting_with, limit))

    def propose_note(
        self,
        title: Annotated[str, Field(pattern=r"\S", description="The claim, in one sentence")],
        body: Annotated[str, Field(description="Markdown, with the evidence")],
        reason: str = "",
        tags: tuple[str, ...] = (),
        domain: str = "",
        entities: tuple[str, ...] = (),
        supersedes: Annotated[str, Field(description="The id of a note that it replaces")] = "",
        source: Annotated[str, Field(description="The run or document that showed it")] = "",
        by: Name = _ANONYMOUS,
    ) -> str:
        """Propose a new note. Nobody is given it until a person approves it."""
        keys = {
            "tags": list(tags),
            "domain": domain and [domain],
            "entities": list(entities),
            "supersedes": supersedes,
        }
        return self._propose(
            Proposal(
                text=f"# {' '.join(title.split())}\n\n{body.strip()}\n",
                keys={key: value for key, value in keys.items() if value},
                reason=reason,
                run=source,
                by=by,
            )
        )

    def propose_change(
        self,
        note: Ref,
        text: str,
        reason: str,
        change: Literal["append", "section", "replace"] = "append",
        section: Annotated[str, Field(description="A heading of the note")] = "",
        by: Name = _ANONYMOUS,
    ) -> str:
        """Propose to add text to a note or skill, or to replace one section or its whole body."""
        return self._propose(
            Proposal(target=note, text=text, change=change, section=section, reason=reason, by=by)
        )

    def report_contradiction(
        self, note: Ref, other: Ref, reason: str, by: Name = _ANONYMOUS
    ) -> str:
        """Report that two notes disagree. A person decides which holds."""
        return self._propose(
            Proposal(target=note, other=other, change="contradiction", reason=reason, by=by)
        )

    def report_seen_again(
        self,
        note: Ref,
        source: Annotated[str, Field(min_length=1, description="The run or document")],
        evidence: str = "",
        by: Name = _ANONYMOUS,
    ) -> str:
        """Report that a note's fact held again. If a person agrees, each source counts once."""
        return self._propose(
            Proposal(target=note, change="seen-again", text=evidence, run=source, by=by)
        )

    def _propose(self, proposal: Proposal) -> str:
        proposed = self._vault.propose_as_agent(proposal)
        return _json({"path": proposed.path, "created": proposed.created})

    def loadout(self) -> str:
        """List the skills that you have at hand."""
        return _shown(self._vault.loadout())

    def choose_skills(
        self,
        skills: tuple[str, ...] = (),
        profile: str = "",
        tags: tuple[str, ...] = (),
        task: str = "",
        stack: Annotated[tuple[str, ...], Field(description="Languages and libraries")] = (),
    ) -> str:
        """Replace your loadout with the skills that any of these finds, and those they require.

        Once you have a loadout, a new skill that is not from the profile waits for a person.
        """
        choice = SkillChoice(skills=skills, profile=profile, tags=tags, task=task, stack=stack)
        return _shown(self._vault.choose_skills_as_agent(choice))

    def expand_skill(self, skill: str) -> str:
        """Get the instructions of a skill in your loadout. The least recently used may collapse."""
        return _shown(self._vault.expand_skill(skill))

    def collapse_skill(self, skill: str) -> str:
        """Put away the instructions of a skill that you are done with."""
        return _shown(self._vault.collapse_skill(skill))

    def request_skill(self, skill: str) -> str:
        """Ask a person for one more skill. To find its id, search with format:skill."""
        return _shown(self._vault.request_skill(skill))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _shown(loadout: Loadout) -> str:
    remarks = (("Waiting for a person", loadout.pending), ("Left out", loadout.left_out))
    return "\n".join([loadout.xml, *(f"{what}: {_json(ids)}" for what, ids in remarks if ids)])
