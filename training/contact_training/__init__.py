"""Offline training for contact_perception."""
