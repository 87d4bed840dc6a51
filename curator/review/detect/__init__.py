"""Find notes that contradict or repeat each other. `docs/conflicts.md` explains how."""

from curator.review.detect.detector import Detector
from curator.review.detect.index import VERSION

__all__ = ["VERSION", "Detector"]
