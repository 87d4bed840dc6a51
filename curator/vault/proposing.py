"""Propose, and look into a playbook's versions."""

from curator.formats.skill import missed_gates
from curator.model import relations
from curator.model.decision import Proposal
from curator.model.errors import Refused
from curator.model.found import Proposed, SkillVersion
from curator.review import proposing
from curator.review.decisions import playbooks
from curator.vault.base import indexed
from curator.vault.looking import Looking


class Proposing(Looking):
    @indexed
    def propose(self, proposal: Proposal, *, dry_run: bool = False) -> Proposed:
        """Leave something for the operator to decide. It changes no note."""
        if self.read_only:
            raise Refused(self.read_only)
        proposed = proposing.propose(self._space, proposal, write=not dry_run)
        if not dry_run:
            self.refresh([proposed.path])
        return proposed

    @indexed
    def skill_history(self, reference: str) -> list[SkillVersion]:
        return playbooks.history(self._space.changeset().open(self.note(reference).path))

    @indexed
    def propose_merge(self, fork: str, *, dry_run: bool = False) -> Proposed:
        """Propose a fork's text for the skill that it came from."""
        page = self.page(fork)
        parents = [
            e.path for e in self.links(fork) if e.relation == relations.DERIVED_FROM and e.path
        ]
        if not parents:
            raise Refused(f"{page.note.name} is not derived from a skill in this vault")
        reason = f"Merge the fork {page.note.name}"
        proposal = Proposal(
            text=page.body,
            target=parents[0],
            change="replace",
            reason=reason,
            by=self._space.reviewer,
        )
        return self.propose(proposal, dry_run=dry_run)

    @indexed
    def missed_gates(self, reference: str) -> list[str]:
        """What a draft skill seems to lack."""
        page = self.page(reference)
        if page.note.format != "skill":
            return []
        repeats = any(item.kind == "duplicate" for item in self.items_about(reference))
        return missed_gates(page.text) + ["something that no other skill has"] * repeats
