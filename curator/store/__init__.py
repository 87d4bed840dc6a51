"""The disk: scanning, the index, the watcher, applying plans, and the journal."""
