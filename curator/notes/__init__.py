"""Text to keys, links and sections, and minimal edits back. Nothing here knows a format."""
