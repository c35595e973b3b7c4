"""The HOT data set: its files, its prepared stages and its scores."""
