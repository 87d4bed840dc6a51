"""The skills that an agent has at hand: choose, expand and ask for them, within a budget."""

from collections.abc import Callable

from filelock import FileLock
from msgspec.structs import replace

from curator.model.diff import plan_diff
from curator.model.errors import Changed, Refused
from curator.model.plan import Plan
from curator.model.serving import LoadedSkill, Loadout, SkillChoice
from curator.model.words import listed
from curator.review import upkeep
from curator.review.serving import rendering
from curator.review.serving.choosing import Catalogue
from curator.review.serving.gate import Gate
from curator.review.serving.shelves import Shelves
from curator.review.workspace import Workspace
from curator.store import steps

_ATTEMPTS = 5


class Kit:
    """The loadout while it is being changed. What it shows comes from the skills' own files."""

    def __init__(self, space: Workspace) -> None:
        self._gate = Gate(space)
        self._limits = space.settings.loadout
        self._catalogue = Catalogue(self._gate)
        self._shelves = Shelves(space)
        self._left_out: list[str] = []

    def choose(self, choice: SkillChoice) -> None:
        """A person's choice, which replaces the loadout."""
        self._load(self._chosen(choice), choice)

    def choose_as_agent(self, choice: SkillChoice) -> None:
        """An agent fills an empty loadout, or takes a profile. Any other new skill must wait."""
        loaded, groups = self._loaded(), self._chosen(choice)
        free = set(loaded).union(*self._catalogue.chosen(SkillChoice(profile=choice.profile)))
        if not loaded:
            free |= set[str]().union(*groups).difference(self._shelves.pending)
        denied = {i for group in groups for i in group if i not in loaded and self._is_denied(i)}
        self._left_out += [group[0] for group in groups if denied.intersection(group)]
        groups = [group for group in groups if denied.isdisjoint(group)]
        asked = dict.fromkeys(i for group in groups for i in group if i not in free)
        for skill_id in list(asked)[: self._limits.max_skills]:
            self._shelves.request(self._catalogue[skill_id])
        if allowed := [group for group in groups if free.issuperset(group)]:
            self._load(allowed, replace(choice, max_skills=None, max_tokens=None))

    def request(self, skill_id: str) -> None:
        """Ask for a skill, and for those that it needs."""
        loaded = self._loaded()
        wanted = [i for i in self._catalogue.with_requirements(skill_id) if i not in loaded]
        if denied := list(filter(self._is_denied, wanted)):
            raise Refused(f"a person has denied {listed(denied)}; only a person can load it")
        for each in wanted:
            self._shelves.request(self._catalogue[each])

    def expand(self, skill_id: str) -> None:
        self._require_loaded(skill_id)
        self._shelves.expand(skill_id)
        self._collapse_to_fit(self._limits.max_tokens)
        if skill_id not in self._shelves.expanded:
            raise Refused(
                f"{skill_id} does not fit in loadout.max_tokens ({self._limits.max_tokens}) "
                "beside the other skills' summaries; read it as a note"
            )

    def collapse(self, skill_id: str) -> None:
        self._require_loaded(skill_id)
        self._shelves.collapse(skill_id)

    def clear(self) -> None:
        self._shelves.load([])

    def plan(self) -> Plan:
        return Plan(verb="loadout", summary="Change the loadout", steps=self._shelves.steps())

    def shown(self, diff: str = "") -> Loadout:
        skills = self._skills(self._loaded(), self._shelves.expanded)
        pending = [i for i in self._shelves.pending if i in self._catalogue]
        return Loadout(skills, pending, self._left_out, rendering.as_xml(skills), diff)

    def _chosen(self, choice: SkillChoice) -> list[list[str]]:
        if not (groups := self._catalogue.chosen(choice)):
            raise Refused("no live skill matches, so the loadout stays as it is")
        return groups

    def _load(self, groups: list[list[str]], choice: SkillChoice) -> None:
        """Each skill comes with those that it needs, or not at all."""
        max_skills = choice.max_skills or self._limits.max_skills
        max_tokens = choice.max_tokens or self._limits.max_tokens
        taken: list[str] = []
        for group in groups:
            wider = list(dict.fromkeys(taken + group))
            if len(wider) <= max_skills and self._fits(wider, [], max_tokens):
                taken = wider
            else:
                self._left_out.append(group[0])
        if not taken:
            raise Refused(f"the budget is too small for {listed(self._left_out)}")
        self._left_out = [skill_id for skill_id in self._left_out if skill_id not in taken]
        self._shelves.load([self._catalogue[skill_id] for skill_id in taken])
        self._collapse_to_fit(max_tokens)

    def _collapse_to_fit(self, max_tokens: int) -> None:
        while (expanded := self._shelves.expanded) and not (
            len(expanded) <= self._limits.max_expanded
            and self._fits(self._loaded(), expanded, max_tokens)
        ):
            self._shelves.collapse(expanded[0])

    def _fits(self, ids: list[str], expanded: list[str], max_tokens: int) -> bool:
        xml = rendering.as_xml(self._skills(ids, expanded))
        return rendering.size_of(xml) < max_tokens * rendering.BYTES_PER_TOKEN

    def _skills(self, ids: list[str], expanded: list[str]) -> list[LoadedSkill]:
        return [self._skill(skill_id, skill_id in expanded) for skill_id in ids]

    def _skill(self, skill_id: str, is_expanded: bool) -> LoadedSkill:
        note = self._catalogue[skill_id]
        page = self._gate.page(note)
        description = " ".join(str(page.fields.get("description") or page.note.title).split())
        served = replace(self._gate.served(note), text=page.body.strip() if is_expanded else "")
        return LoadedSkill(skill_id, description, is_expanded, served)

    def _loaded(self) -> list[str]:
        return [skill_id for skill_id in self._shelves.available if skill_id in self._catalogue]

    def _require_loaded(self, skill_id: str) -> None:
        if self._catalogue[skill_id].name not in self._loaded():
            raise Refused(f"{skill_id} is not in the loadout; request it first")

    def _is_denied(self, skill_id: str) -> bool:
        return self._gate.page(self._catalogue[skill_id]).fields.get("loadout") == "denied"


def changed(space: Workspace, change: Callable[[Kit], None], *, write: bool) -> Loadout:
    """No journal entry is made: the operator's undo is for the operator's decisions."""
    with FileLock(space.db.folder / "loadout.lock"):
        for _ in range(_ATTEMPTS):
            kit = Kit(space)
            change(kit)
            plan = kit.plan()
            if not write or _taken(space, plan):
                return kit.shown(plan_diff(plan))
    raise Refused("someone else keeps changing the loadout; try again")


def _taken(space: Workspace, plan: Plan) -> bool:
    """False if another program wrote first."""
    try:
        steps.check(space.tree, plan.steps)
        for step in plan.steps:
            steps.take(space.tree, step)
    except Changed:
        return False
    except OSError as error:
        raise Refused(f"the loadout cannot be written: {error.strerror}") from None
    finally:
        upkeep.refresh(space, plan.paths, backlog=False)
    return True
