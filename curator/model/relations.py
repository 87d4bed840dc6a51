"""The relations between notes, and the graph layer of each."""

LAYERS = ("semantic", "temporal", "causal", "entity")

LINKS_TO = "links-to"
RELATED = "related-to"
DEPENDS_ON = "depends-on"
EVIDENCE = "evidence"
EMBEDS = "embeds"
GENERALIZES = "generalizes"
CONTRADICTS = "contradicts"
SUPERSEDES = "supersedes"
SUPERSEDED_BY = "superseded-by"
INVALIDATED_BY = "invalidated-by"
CHALLENGED_BY = "challenged-by"
COEXISTS = "coexists-with"
DISTINCT = "distinct-from"
DERIVED_FROM = "derived-from"
OUTCOME_OF = "outcome-of"
BENDS = "exception-to"
PLAYBOOK = "playbook"
# A relationship note joins the two notes that it names with these.
JOINS_FROM = "joins-from"
JOINS_TO = "joins-to"

COPY_OF = "copy-of"
DISPUTES = "disputes"  # a record that reports its two targets as a conflict
DEMOTES = "demotes"  # a record that reports its target as decayed
AMENDS = "amends"  # a delta, or a banner, and the note that it is about

RESTS_ON = (DEPENDS_ON, EVIDENCE, EMBEDS)
# A link of these kinds can raise or close an item on the note at either end.
BINDING = (
    CONTRADICTS,
    SUPERSEDES,
    SUPERSEDED_BY,
    COEXISTS,
    DISTINCT,
    OUTCOME_OF,
    BENDS,
    COPY_OF,
    DISPUTES,
    DEMOTES,
    AMENDS,
)

_BY_LAYER = {
    "temporal": (
        "observed-before",
        "observed-after",
        "co-occurred",
        SUPERSEDES,
        SUPERSEDED_BY,
        INVALIDATED_BY,
        DERIVED_FROM,
    ),
    "causal": ("caused-by", "led-to", "broke", "enabled", "prevented", OUTCOME_OF),
    "entity": (
        "uses",
        "part-of",
        "interacts-with",
        "created-by",
        CONTRADICTS,
        CHALLENGED_BY,
        JOINS_FROM,
        JOINS_TO,
    ),
    "": (DISTINCT, COPY_OF, DISPUTES, DEMOTES),
}
_LAYER = {relation: layer for layer, relations in _BY_LAYER.items() for relation in relations}


def layer_of(relation: str) -> str:
    return _LAYER.get(relation, "semantic")
