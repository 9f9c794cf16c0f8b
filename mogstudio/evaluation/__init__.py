"""Scores, sweeps and tuning."""
