"""The experiment as a value, its file and packs, and the studies that run on it."""
