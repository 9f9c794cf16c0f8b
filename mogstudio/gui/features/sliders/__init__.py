"""The sliders, with their curves, and presets."""
