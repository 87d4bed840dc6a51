"""From a Decision to a Plan. Nothing here writes."""
