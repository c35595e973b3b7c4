"""People and their contacts over time."""
