"""The recipe of DecoDINO."""
