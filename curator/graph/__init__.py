"""The notes as a graph: SQL for what lies near a note, networkx for the shape of the whole."""
