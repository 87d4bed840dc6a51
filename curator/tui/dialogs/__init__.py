"""What opens over a screen: a list to pick from, a form, or something to read."""
