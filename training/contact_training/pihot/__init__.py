"""The recipe for PIHOT."""
