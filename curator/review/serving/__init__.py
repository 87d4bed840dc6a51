"""What agents are given, and what they may ask for. Every note reaches them through `gate`."""
