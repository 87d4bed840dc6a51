"""What git and the journal remember of a vault."""
