"""The closed classes of English that the detector knows, and how a word becomes a term."""

import threading
from functools import lru_cache

import Stemmer


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


COPULAS = word_set("is are was were be been being am")
AUXILIARIES = COPULAS | word_set(
    "has have had do does did must should shall can could may might will would cannot"
)
NEGATIONS = word_set("not no never none nobody nothing neither nor without cannot non")
# These open a phrase that says where, when or for whom a claim holds.
QUALIFIERS = word_set("in on at for during when while if inside within under with without from")
CONJUNCTIONS = word_set("and or but so because though although which whereas unless except since")
PRONOUNS = word_set("it its they their them this these those he she his her that such")
BOUNDS = word_set("more less fewer least most over about around roughly approximately nearly up")
PAST = word_set("was were had did until formerly previously originally")
HEDGES = word_set("can may could might")
EXCLUSIVES = word_set("only always all every entirely solely exclusively any exactly")
# Only one party does these, so another subject is a disagreement, not another topic.
SOLE_ROLES = word_set(
    "owns leads maintains manages approves handles heads chairs runs responsible charge powers"
)
# How a note speaks: of the past, of a mere idea, of an exception, or without any.
MANNERS = {
    "past": word_set("was were had did"),
    "history": word_set(
        "until formerly previously originally ago since old history former retired"
    ),
    "idea": word_set(
        "proposed proposal suggested suggestion considered rejected declined idea would trial pilot"
    ),
    "exception": word_set("except exception exceptions exempt unless apart otherwise separate"),
    "usual": word_set("default normally usually standard general ordinary most"),
    "absolute": EXCLUSIVES | word_set("never nobody nothing none whatever regardless alone"),
    "lower_bound": word_set("least minimum min shortest smallest earliest"),
    "upper_bound": word_set("most maximum max longest largest latest cap capped limit"),
    "addition": word_set("also too both additionally"),
    "condition": word_set("if when while during"),
}
FUNCTION_WORDS = (
    AUXILIARIES
    | NEGATIONS
    | QUALIFIERS
    | CONJUNCTIONS
    | PRONOUNS
    | BOUNDS
    | PAST
    | EXCLUSIVES
    | word_set(
        "a an the of to by as into onto through via per each both some there here than also just"
        " we our us you your i my me him who whom whose what where how why before after then once"
        " afterwards still now currently very too out own other s t etc get gets got longer"
    )
)

# One line a concept: its words, then the words for its opposite.
_POLES = """
allow permit fine okay ok welcome | forbid forbidden prohibit ban disallow block
accept approve grant | reject refuse deny decline
enable | disable off
require mandatory compulsory need obligatory | optional
include | exclude omit
open | close shut
pass succeed success | fail failure
add | remove strip
keep retain kept preserve | delete discard purge erase clear wipe
increase raise rise grow | decrease reduce fall shrink
public | private
internal | external
automatic automatically automated | manual manually
same identical | different
safe | dangerous
true | false
paid | free
high higher highest | low lower lowest
large larger big bigger | small smaller
fast faster quick | slow slower
good better best | bad worse worst
above | below
early earlier | late later
new newer newest | old older oldest
maximum max | minimum min
start begin began | end finish
ascending | descending
permanent | temporary
stateful | stateless
online | offline
thick | thin
hot | cold
wet | dry
deep | shallow
win won | lose lost
"""
_IRREGULAR = """
write wrote written, rewrite rewrote rewritten, run ran, send sent, build built, hold held,
take took taken, give gave given, make made, go goes went gone, pay pays, buy bought, sell sold,
choose chose chosen, find found, show shown, see saw seen, lead led, leave left, meet met,
teach taught, die died death, person people, child children, speak spoke spoken, own owner
"""
NEGATING_PREFIXES = ("un", "in", "im", "ir", "dis", "non", "a", "de")

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()  # a stemmer keeps state between calls


def _stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


def _read_poles() -> dict[str, tuple[str, bool]]:
    poles: dict[str, tuple[str, bool]] = {}
    for line in _POLES.strip().splitlines():
        positive, negative = (side.split() for side in line.split("|"))
        concept = _stem(positive[0])
        poles |= {_stem(word): (concept, False) for word in positive}
        poles |= {_stem(word): (concept, True) for word in negative}
    return poles


_CONCEPTS = _read_poles()
_BASE_FORMS = {form: forms.split()[0] for forms in _IRREGULAR.split(",") for form in forms.split()}


@lru_cache(maxsize=1 << 16)
def meaning(word: str) -> tuple[str, bool]:
    """The term of a lower-case word, and whether the word means the term's opposite."""
    stem = _stem(_BASE_FORMS.get(word, word))
    return _CONCEPTS.get(stem, (stem, False))
