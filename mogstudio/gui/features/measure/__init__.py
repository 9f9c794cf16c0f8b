"""The Measure workspace: scores, errors by reason, sweeps, tuning, and the bookmarks' masks."""
