"""COCO photos with part-level contact labels."""
