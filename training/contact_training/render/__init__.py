"""Rendered scenes with contact truth from geometry. Metres; z is up and the floor is z = 0."""
