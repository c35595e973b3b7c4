"""DecoDINO as published: per-vertex contact and objects for one person in a picture."""
