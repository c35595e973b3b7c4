"""Pictures for people, as (height, width, 3) uint8 RGB."""
