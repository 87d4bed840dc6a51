"""What the optional model is asked about a pair."""

from curator.review.detect.excerpts import excerpts
from curator.review.detect.inference import Infer, Inference
from curator.review.detect.pairs import Pair

_WORTH_A_SECOND_LOOK = 0.05


def opinion(infer: Infer, pair: Pair) -> Inference:
    """The model's view of two notes, read both ways round unless the first finds nothing."""
    first, second = sorted(excerpts(pair))
    one = infer(first, second)
    other = infer(second, first) if sum(one) > _WORTH_A_SECOND_LOOK else one
    return Inference(*((a + b) / 2 for a, b in zip(one, other, strict=True)))
