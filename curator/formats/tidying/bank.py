"""Tag a bank's decayed notes, and gather its observations by entity and by domain."""

import posixpath
from collections import defaultdict
from collections.abc import Callable
from itertools import chain, count, islice

from curator.formats.bank import FOLDERS, STALE_TAG, knowledge_near
from curator.formats.changeset import Draft
from curator.formats.spelling import is_link
from curator.formats.tidying import copies
from curator.formats.tidying.job import Job
from curator.formats.tree import ancestors
from curator.model import relations
from curator.model.errors import Refused
from curator.model.note import SERVED, Note, State
from curator.model.trust import age_of, effective_confidence
from curator.model.words import fold, slug

MOST_COPIES = 50  # in one note; the most confident observations are the ones that it holds
Groups = dict[str, list[Note]]  # observations, by an entity or a domain


def tidy(job: Job, notes: list[Note]) -> None:
    banks = defaultdict(list)
    for note in notes:
        _tag_if_decayed(job, note)
        banks[note.scope, _knowledge_folder(job, note)].append(note)
    for (_, folder), its_notes in banks.items():
        bank = _Bank(job, folder, its_notes)
        bank.consolidate_entities()
        bank.refresh_domains()


def _tag_if_decayed(job: Job, note: Note) -> None:
    changes, settings = job.changes, job.changes.settings.bank
    confidence = effective_confidence(note, changes.now.timestamp(), settings)
    has_decayed = confidence is not None and confidence < settings.stale_below
    if has_decayed and note.state in SERVED and STALE_TAG not in map(fold, note.tags):
        with job.chore("stale tag", note.path):
            changes.open(note.path).add("tags", STALE_TAG)


def _knowledge_folder(job: Job, note: Note) -> str:
    """The `knowledge/` that a note belongs to, which never lies outside its scope."""
    about = job.changes.reader.surroundings.about
    near = (about(up, knowledge_near) for up in ancestors(note.home) if up or not note.scope)
    return next(filter(None, near), posixpath.join(note.scope, "knowledge"))


class _Bank:
    def __init__(self, job: Job, folder: str, notes: list[Note]) -> None:
        self._job, self._changes = job, job.changes
        self._folder, self._notes = folder, notes
        now = self._changes.now.timestamp()
        sound = (
            note
            for note in notes
            if note.type == "observation" and note.id and note.state is State.LIVE
            if age_of(note, now) != "stale"
        )
        self._observations = sorted(sound, key=lambda note: (-(note.confidence or 0), note.path))
        self._ignored = job.ignored([note.path for note in notes])

    def consolidate_entities(self) -> None:
        groups = self._grouped(lambda note: note.entities)
        enough = self._changes.settings.bank.consolidate_at
        holders = [
            (note, _subject(note, note.entities, groups)) for note in self._of_type("entity")
        ]
        for holder, entity in holders:
            if holder.state is State.LIVE:
                with self._job.chore("entity note", holder.path):
                    self._consolidate(self._changes.open(holder.path), groups.get(entity, []))
        # A note that was retired, or that waits for approval, is no reason to make another.
        for entity in sorted(groups.keys() - {entity for _, entity in holders}):
            if len(groups[entity]) >= enough:
                self._add_entity(entity, groups[entity])

    def refresh_domains(self) -> None:
        groups = self._grouped(lambda note: note.domains)
        for holder in self._of_type("domain-summary"):
            if holder.state is State.LIVE:
                group = groups.get(_subject(holder, holder.domains, groups), [])
                with self._job.chore("domain note", holder.path):
                    draft = self._changes.open(holder.path)
                    self._embed(draft, self._chosen(holder.path, group), copies.gist)

    def _of_type(self, kind: str) -> list[Note]:
        return [note for note in self._notes if note.type == kind]

    def _grouped(self, labels: Callable[[Note], tuple[str, ...]]) -> Groups:
        groups = defaultdict(list)
        for note in self._observations:
            for label in set(map(fold, labels(note))):
                groups[label].append(note)
        return dict(groups)

    def _chosen(self, holder: str, group: list[Note]) -> list[Note]:
        """Those that an id names beyond doubt, and whose text would not newly reach git."""
        fit = (
            note
            for note in group
            if note.path not in self._ignored or holder in self._ignored
            if self._job.named(note.name) == [note.path]
        )
        return list(islice(fit, max(MOST_COPIES, self._changes.settings.bank.consolidate_at)))

    def _consolidate(self, holder: Draft, group: list[Note]) -> None:
        chosen = self._chosen(holder.path, group)
        if len(chosen) < self._changes.settings.bank.consolidate_at:
            kept = copies.held(holder)
            chosen = [note for note in chosen if note.id in kept]
        _generalize(holder, sorted(note.name for note in chosen))
        self._embed(holder, chosen, copies.in_full)

    def _embed(self, holder: Draft, notes: list[Note], copy: Callable[[Draft], str]) -> None:
        copied = (note for note in notes if copies.can_copy(note.name))
        copies.hold(holder, {note.name: copy(self._changes.open(note.path)) for note in copied})

    def _add_entity(self, entity: str, group: list[Note]) -> None:
        """Make the note that an entity lacks."""
        name = self._free_name(slug(entity))
        path = f"{self._folder}/{FOLDERS['entity']}/{name}.md"
        if any(note.path in self._ignored for note in group):
            self._ignored |= self._job.ignored([path])
        chosen = self._chosen(path, group)
        if len(chosen) < self._changes.settings.bank.consolidate_at:
            return
        written = next(each for each in chosen[0].entities if fold(each) == entity)
        title = " ".join(written.split()) + " (entity)" * (name != slug(entity))
        with self._job.chore("entity note", path):
            if self._changes.tree.exists(path):
                raise Refused(f"it is not read as the note of the entity {written}")
            draft = self._changes.create(path, f"---\ntype: entity\n---\n\n# {title}\n")
            keys = {
                "id": name,
                "domain": sorted({domain for note in chosen for domain in note.domains}),
                "entities": [written],
                "confidence": min(
                    (note.confidence for note in chosen if note.confidence), default=0
                ),
                "source": {"origin": "extracted"},
                "created": self._changes.now,
                "updated": self._changes.now,
            }
            for key, value in keys.items():
                if value:
                    draft.set(key, value)
            self._consolidate(draft, chosen)
            self._job.new_ids.add(name)

    def _free_name(self, wanted: str) -> str:
        """An id that takes no link away from another note."""
        numbered = (f"entity-{wanted}-{number}" for number in count(2))
        names = chain((wanted, f"entity-{wanted}"), numbered)
        return next(n for n in names if n not in self._job.new_ids and not self._job.named(n))


def _generalize(holder: Draft, names: list[str]) -> None:
    present = holder.items("links")
    missing = [
        {"target": name, "relation": relations.GENERALIZES}
        for name in names
        if not any(is_link(link, relations.GENERALIZES, name.__eq__) for link in present)
    ]
    if present:
        for link in missing:
            holder.add("links", link)
    elif missing:
        holder.set("links", missing)  # one edit, where each `add` would parse the list again


def _subject(holder: Note, labels: tuple[str, ...], groups: Groups) -> str:
    """The entity or domain that a note is about: one that it is named after, else its only one."""
    stem = posixpath.splitext(posixpath.basename(holder.home))[0]
    names = [fold(name) for name in (holder.name, stem, holder.title, *holder.aliases)]
    own = [fold(label) for label in labels]
    matching = [name for known in (own, groups) for name in names if name in known]
    return (matching or (own if len(own) == 1 else names))[0]
