"""PIHOT (Wang et al., 2025): contact masks, helped by inpainting and depth."""
