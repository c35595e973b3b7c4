"""The recipe of the onboard model."""
