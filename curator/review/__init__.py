"""What needs a person, and what each of their decisions changes."""
