"""The terminal app."""

import os

# Textual paints on a timer, which at its usual 60 a second adds up to 17 ms to every key.
os.environ.setdefault("TEXTUAL_FPS", "240")
