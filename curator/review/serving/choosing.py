"""Which served skills a choice means."""

from curator.model import relations
from curator.model.errors import NotFound, Refused
from curator.model.note import SERVED, Note
from curator.model.serving import SkillChoice
from curator.model.words import fold, keywords, suggestion
from curator.review.neighbourhood import Neighbourhood
from curator.review.serving.gate import Gate
from curator.store.database import one_of

_MOST_FOR_A_TASK = 50
_CLOSE_ENOUGH = 1 / 3  # of the best match's score


class Catalogue:
    """The served skills, by id."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._notes: dict[str, Note] = {}
        condition = f"n.format = 'skill' AND n.state IN {one_of(SERVED)} ORDER BY n.path"
        for note in gate.index.notes_where(condition):
            self._notes.setdefault(note.name, note)

    def __contains__(self, skill_id: str) -> bool:
        return skill_id in self._notes and self._gate.admits(self._notes[skill_id])

    def __getitem__(self, skill_id: str) -> Note:
        if skill_id not in self:
            hint = suggestion(skill_id, filter(self.__contains__, self._notes))
            raise NotFound(f"no live skill has the id {skill_id!r}. {hint}".strip())
        return self._notes[skill_id]

    def chosen(self, choice: SkillChoice) -> list[list[str]]:
        """Each skill, the most wanted first, followed by those that it needs."""
        found = [
            *(self[skill_id].name for skill_id in choice.skills),
            *self._of_profile(choice.profile),
            *self._tagged(choice.tags),
            *self._for_task(choice.task),
            *self._for_stack(choice.stack),
        ]
        return [
            self.with_requirements(skill_id) if choice.dependencies else [skill_id]
            for skill_id in dict.fromkeys(found)
            if skill_id in self
        ]

    def with_requirements(self, skill_id: str) -> list[str]:
        group = [skill_id]
        for member in group:
            for needed in Neighbourhood(self._gate.index, self[member]).targets(
                relations.DEPENDS_ON
            ):
                if needed.format == "skill" and needed.name in self and needed.name not in group:
                    group.append(needed.name)
        return group

    def _of_profile(self, name: str) -> list[str]:
        if not name:
            return []
        profiles = self._gate.space.settings.loadout.profiles
        if name not in profiles:
            raise Refused(f"there is no profile {name!r}. {suggestion(name, profiles)}".strip())
        profile = profiles[name]
        return [*profile.skills, *self._tagged(profile.tags), *self._for_task(profile.task)]

    def _tagged(self, tags: tuple[str, ...]) -> list[str]:
        return self._ranked({name: set(map(fold, n.tags)) for name, n in self._notes.items()}, tags)

    def _for_stack(self, stack: tuple[str, ...]) -> list[str]:
        labels = {name: {*map(fold, n.tags), *keywords(name)} for name, n in self._notes.items()}
        return self._ranked(labels, stack)

    @staticmethod
    def _ranked(labels: dict[str, set[str]], wanted: tuple[str, ...]) -> list[str]:
        folded = set(map(fold, wanted))
        shared = {name: len(its & folded) for name, its in labels.items() if its & folded}
        return sorted(shared, key=lambda name: -shared[name])

    def _for_task(self, task: str) -> list[str]:
        hits = self._gate.space.search().related(task, "format:skill is:served", _MOST_FOR_A_TASK)
        ids = {note.path: name for name, note in self._notes.items()}
        return [
            ids[hit.path]
            for hit in hits
            if hit.path in ids and hit.score >= _CLOSE_ENOUGH * hits[0].score
        ]
