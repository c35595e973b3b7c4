"""Scores of results against truth."""
