"""One module for each vault convention: how to read a note, and how to spell a decision."""
