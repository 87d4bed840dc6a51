"""Find notes that contradict or repeat each other. `docs/conflicts.md` explains how."""

from curator.review.detect.detector import Detector

__all__ = ["Detector"]
