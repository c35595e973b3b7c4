"""DAMON, RICH and PROX as DECO released them: per-vertex contact for one person a picture."""
