"""Pixel traces, component tracks, label explanations and model statistics."""
